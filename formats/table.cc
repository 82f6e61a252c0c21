#include "formats/table.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/limits.h"
#include "core/base/status.h"

namespace longtail {
namespace {

constexpr std::array<std::string_view, 5> kDelimiters = {",", ";", "\t", "|", "::"};
constexpr size_t kHeadLines = 31;  // The header and the titles above it, not counting blank lines.
constexpr size_t kMostKeys = 4096;

absl::StatusOr<std::vector<Lines::Line>> ReadHead(Lines& lines) {
  std::vector<Lines::Line> head;
  for (size_t filled = 0; filled < kHeadLines && head.size() < 100 * kHeadLines;) {
    Lines::Line line;
    ASSIGN_OR_RETURN(const bool more, lines.Next(line));
    if (!more) break;
    if (line.IsBlank() && head.empty()) continue;
    filled += line.IsBlank() ? 0 : 1;
    head.push_back(std::move(line));
  }
  if (head.empty()) return Invalid("is empty");
  if (absl::StrContains(head[0].text, '\0')) {
    return Invalid(
        "is not text; save a workbook as CSV, and give UTF-16 with no byte order mark as "
        "--encoding utf-16le");
  }
  return head;
}

bool IsDeeperThan(const nlohmann::json& value, size_t levels) {
  return value.is_structured() && std::any_of(value.begin(), value.end(), [&](const auto& member) {
           return levels == 0 || IsDeeperThan(member, levels - 1);
         });
}

// The delimiters, from the one that cuts the line into the most cells.
std::vector<std::pair<Header, std::string_view>> Splittings(std::string_view line) {
  std::vector<std::pair<Header, std::string_view>> splittings;
  splittings.reserve(kDelimiters.size());
  for (const std::string_view delimiter : kDelimiters) {
    splittings.emplace_back(SplitLine(line, delimiter), delimiter);
  }
  std::ranges::stable_sort(splittings, std::greater{},
                           [](const auto& splitting) { return splitting.first.size(); });
  return splittings;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Table>> Table::Open(
    const FileOptions& options, const std::function<absl::Status(const Header&)>& accept) {
  auto table = std::make_unique<Table>();
  ASSIGN_OR_RETURN(table->lines_, Lines::Open(options));
  ASSIGN_OR_RETURN(std::vector<Lines::Line> head, ReadHead(*table->lines_));
  const absl::string_view start = absl::StripAsciiWhitespace(head[0].text);
  if (start == "[" || absl::StartsWith(start, "[{")) {
    return Invalid("is a JSON array; give one object on each line, as jq -c '.[]' writes");
  }
  if (start[0] == '{') {
    Row row;
    for (const Lines::Line& line : head) table->ReadObject(line, row);
    RETURN_IF_ERROR(accept(table->header_));
  } else if (!options.columns.empty()) {
    table->header_ = options.columns;
    table->delimiter_ = Splittings(head[0].text)[0].second;
    RETURN_IF_ERROR(accept(table->header_));
  } else {
    RETURN_IF_ERROR(table->FindHeader(head, accept));
  }
  for (; !head.empty(); head.pop_back()) table->lines_->PutBack(std::move(head.back()));
  return table;
}

absl::Status Table::FindHeader(std::vector<Lines::Line>& head,
                               const std::function<absl::Status(const Header&)>& accept) {
  absl::Status likeliest;
  ptrdiff_t most_names = -1;
  for (auto line = head.begin(); line != head.end(); ++line) {
    for (auto& [cells, delimiter] : Splittings(line->text)) {
      const absl::Status status = accept(cells);
      if (status.ok()) {
        header_ = std::move(cells);
        delimiter_ = delimiter;
        head.erase(head.begin(), line + 1);
        return status;
      }
      const ptrdiff_t names = std::ssize(cells) - std::ranges::count(cells, "");
      if (names > most_names) likeliest = status;
      most_names = std::max(most_names, names);
    }
  }
  return likeliest;
}

absl::StatusOr<bool> Table::Next(Row& row) {
  while (true) {
    if (is_json()) {
      Lines::Line line;
      ASSIGN_OR_RETURN(const bool more, lines_->NextFilled(line));
      if (!more) return false;
      ReadObject(line, row);
      return true;
    }
    ASSIGN_OR_RETURN(const bool more, ReadCells(*lines_, delimiter_, row));
    if (!more) return false;
    if (row.IsBlank() || row.cells == header_) continue;
    while (row.cells.size() > header_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.fault.ok() && row.cells.size() > header_.size()) {
      row.fault =
          Invalid("the row has ", row.cells.size(), " cells, and the header ", header_.size());
    }
    return true;
  }
}

void Table::ReadObject(const Lines::Line& line, Row& row) {
  row = {.line = line.number, .json = line.text, .fault = CheckUtf8("the line", line.text)};
  // With a callback, or with ordered keys, the library's time would grow with the square of a line.
  const auto object = nlohmann::json::parse(line.text, nullptr, false);
  if (IsDeeperThan(object, limits::kDepth + 2)) {
    row.fault.Update(Invalid("the line is nested more than ", limits::kDepth, " levels deep"));
  }
  if (!object.is_object()) row.fault.Update(Invalid("the line is not a JSON object"));
  if (!row.fault.ok()) return;
  size_t keys = keys_.size();
  for (const auto& member : object.items()) keys += keys_.contains(member.key()) ? 0 : 1;
  if (keys > kMostKeys) {
    row.fault = Invalid("the file has over ", kMostKeys, " different keys");
    return;
  }
  for (const auto& [key, value] : object.items()) {
    const auto [place, added] = keys_.try_emplace(key, header_.size());
    if (added) header_.push_back(key);
    row.cells.resize(std::max(row.cells.size(), place->second + 1));
    if (!value.is_null()) {
      row.cells[place->second] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
}

void Table::Expect(const std::string& name) {
  if (!Columns(header_).Find(name)) header_.push_back(name);
}

}  // namespace longtail
