#include "client/cli/rejects.h"

#include <iostream>

#include "absl/strings/str_join.h"
#include "client/cli/output.h"
#include "client/formats/catalog_file.h"
#include "client/report/report.h"
#include "core/base/status.h"

namespace longtail {

absl::Status Rejects::CopyTo(const std::string& path, const Table& source) {
  path_ = path;
  ASSIGN_OR_RETURN(copy_, OpenOutput(path));
  if (source.is_json()) return absl::OkStatus();
  Header header = source.header();
  width_ = header.size();
  header.insert(header.end(), kRejectionColumns.begin(), kRejectionColumns.end());
  *copy_ << JoinCells(header);
  return absl::OkStatus();
}

void Rejects::Add(const Row& row, std::string_view reason) {
  constexpr size_t kMostExamples = 20;
  if (++count_ <= kMostExamples) examples_.push_back({row.line, std::string(reason)});
  if (!copy_) return;
  if (!row.json.empty()) {
    *copy_ << row.json << "\n";
    return;
  }
  std::vector<std::string> cells = row.cells;
  if (cells.size() > width_) {
    cells[width_ - 1] =
        absl::StrJoin(cells.begin() + static_cast<ptrdiff_t>(width_ - 1), cells.end(), ",");
  }
  cells.resize(width_);
  cells.insert(cells.end(), {absl::StrCat(row.line), std::string(reason)});
  *copy_ << JoinCells(cells);
}

absl::Status Rejects::Report(const std::string& source_path) {
  for (const auto& [line, reason] : examples_) {
    std::cerr << Printable(absl::StrCat(source_path, ": line ", line, ": ", reason)) << "\n";
  }
  if (count_ > examples_.size()) {
    std::cerr << "and " << count_ - examples_.size() << " more rejected rows\n";
  }
  return copy_ ? CloseOutput(path_, *copy_) : absl::OkStatus();
}

}  // namespace longtail
