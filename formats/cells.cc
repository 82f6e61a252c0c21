#include "formats/cells.h"

#include <csv.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"

namespace longtail {
namespace {

constexpr size_t kMostLinesInARow = 1000;

// Splits at each delimiter, unless a cell starts with a quote. Quotes elsewhere (5" nail) are text.
bool SplitPlain(std::string_view line, std::string_view delimiter,
                std::vector<std::string>& cells) {
  size_t count = 0;
  for (absl::string_view cell : absl::StrSplit(Absl(line), absl::ByString(Absl(delimiter)))) {
    cell = absl::StripAsciiWhitespace(cell);
    if (!cell.empty() && cell[0] == '"' && delimiter.size() == 1) return false;
    if (count == cells.size()) cells.emplace_back();
    cells[count++].assign(cell.data(), cell.size());
  }
  cells.resize(count);
  return true;
}

class QuotedRow {
 public:
  QuotedRow(char delimiter, std::vector<std::string>& cells) : cells_(cells) {
    cells.clear();
    csv_init(&parser_, CSV_STRICT);
    csv_set_delim(&parser_, delimiter);
    csv_set_space_func(&parser_, [](unsigned char c) { return static_cast<int>(c == ' '); });
  }
  ~QuotedRow() { csv_free(&parser_); }
  QuotedRow(const QuotedRow&) = delete;
  QuotedRow& operator=(const QuotedRow&) = delete;

  // Returns false once the row is faulty or too long.
  bool Feed(std::string_view line) {
    const auto on_cell = [](void* text, size_t size, void* self) {
      static_cast<QuotedRow*>(self)->cells_.emplace_back(
          absl::StripAsciiWhitespace({static_cast<const char*>(text), size}));
    };
    const auto on_end = [](int /*terminator*/, void* self) {
      static_cast<QuotedRow*>(self)->whole_ = true;
    };
    const std::string text = absl::StrCat(Absl(line), "\n");
    bytes_ += text.size();
    return bytes_ <= Lines::kLongest &&
           csv_parse(&parser_, text.data(), text.size(), on_cell, on_end, this) == text.size();
  }

  bool whole() const { return whole_; }

 private:
  csv_parser parser_{};
  std::vector<std::string>& cells_;
  size_t bytes_ = 0;
  bool whole_ = false;
};

}  // namespace

bool Row::IsBlank() const { return std::ranges::all_of(cells, &std::string::empty); }

absl::StatusOr<bool> ReadCells(Lines& lines, std::string_view delimiter, Row& row) {
  Lines::Line first;
  ASSIGN_OR_RETURN(const bool any, lines.Next(first));
  if (!any) return false;
  row.line = first.number;
  row.fault = absl::OkStatus();
  if (SplitPlain(first.text, delimiter, row.cells)) return true;

  QuotedRow quoted(delimiter[0], row.cells);
  std::vector<Lines::Line> further;
  for (bool sound = quoted.Feed(first.text);
       sound && !quoted.whole() && further.size() < kMostLinesInARow;) {
    Lines::Line next;
    ASSIGN_OR_RETURN(const bool more, lines.Next(next));
    if (!more) break;
    sound = quoted.Feed(further.emplace_back(std::move(next)).text);
  }
  if (quoted.whole()) return true;
  for (; !further.empty(); further.pop_back()) lines.PutBack(std::move(further.back()));
  row.cells = {std::move(first.text)};
  row.fault = Invalid("a quoted cell is not closed, or has a quote in it that is not doubled");
  return true;
}

std::vector<std::string> SplitLine(std::string_view line, std::string_view delimiter) {
  std::vector<std::string> cells;
  if (!SplitPlain(line, delimiter, cells)) QuotedRow(delimiter[0], cells).Feed(line);
  return cells;
}

std::string JoinCells(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    double number = 0;
    const bool formula = cell.find_first_of("=+-@\t\r") == 0 && !absl::SimpleAtod(cell, &number);
    const std::string text = formula ? "'" + cell : cell;
    std::string quoted((2 * text.size()) + 2, 0);
    quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
    absl::StrAppend(&line, line.empty() ? "" : ",", quoted);
  }
  return line + "\n";
}

}  // namespace longtail
