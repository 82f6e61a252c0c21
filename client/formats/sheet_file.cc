#include "client/formats/sheet_file.h"

#include <algorithm>
#include <set>

#include "client/formats/catalog_file.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

absl::Status ForEachRow(Table& table, const std::function<absl::Status(const Row&)>& read) {
  Row row;
  for (bool any = false;; any = true) {
    ASSIGN_OR_RETURN(const bool more, table.Next(row));
    if (!more) return any ? absl::OkStatus() : Invalid("has no rows");
    RETURN_IF_ERROR(
        Within(absl::StrCat("line ", row.line), row.fault.ok() ? read(row) : row.fault));
  }
}

}  // namespace

absl::StatusOr<Sheet> ReadLabelledSheet(const FileOptions& options, const std::string& label) {
  ASSIGN_OR_RETURN(const auto table, Table::Open(options, [&](const Header& header) {
                     if (Columns(header).Find(label)) return absl::OkStatus();
                     return Invalid("has no column ", Quote(label), " among ", ListColumns(header),
                                    "; name the labels' column with --label");
                   }));
  const Header& header = table->header();
  const size_t labelled = Columns(header).Find(label).value_or(0);
  Numbers numbers(table->delimiter());
  std::vector<Attributes> rows;
  std::vector<std::string> labels;
  RETURN_IF_ERROR(ForEachRow(*table, [&](const Row& row) -> absl::Status {
    if (labels.emplace_back(row[labelled]).empty()) return Invalid("the label is empty");
    google::protobuf::Struct context;
    for (size_t column = 0; column < header.size(); ++column) {
      if (column == labelled || header[column].empty() || IsMissing(row[column])) continue;
      (*context.mutable_fields())[header[column]] = CellValue(row[column], numbers);
    }
    ASSIGN_OR_RETURN(rows.emplace_back(), ReadAttributes("the row", context));
    return absl::OkStatus();
  }));
  if (std::set(labels.begin(), labels.end()).size() > limits::kCandidates) {
    return Invalid("has over ", limits::kCandidates, " different labels");
  }
  return LabelledSheet(std::move(rows), labels);
}

absl::StatusOr<Sheet> ReadRatedSheet(const FileOptions& options, size_t context_columns,
                                     double threshold) {
  std::vector<size_t> items;
  ASSIGN_OR_RETURN(const auto table, Table::Open(options, [&](const Header& header) {
                     constexpr std::array<std::string_view, 3> kIdNames = {"user", "user_id", "id"};
                     const auto id = Columns(header).Find(kIdNames);
                     items.clear();
                     for (size_t column = 0; column < header.size(); ++column) {
                       if (column != id && !header[column].empty()) items.push_back(column);
                     }
                     if (items.size() >= context_columns + 2) return absl::OkStatus();
                     return Invalid("has ", items.size(),
                                    " columns of ratings, and needs two more than the ",
                                    context_columns, " of --context-columns");
                   }));
  if (items.size() > context_columns + limits::kCandidates) {
    return Invalid("has over ", limits::kCandidates, " columns of ratings besides the context");
  }
  Numbers numbers(table->delimiter());
  std::vector<std::vector<double>> ratings;
  RETURN_IF_ERROR(ForEachRow(*table, [&](const Row& row) -> absl::Status {
    std::vector<double>& own = ratings.emplace_back();
    for (const size_t column : items) {
      ASSIGN_OR_RETURN(own.emplace_back(),
                       numbers.Read(Quote(table->header()[column]), row[column]));
    }
    return absl::OkStatus();
  }));
  return RatedSheet(ratings, context_columns, threshold);
}

}  // namespace longtail
