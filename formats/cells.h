#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/lines.h"

namespace longtail {

struct Row {
  uint64_t line = 0;  // Where it starts.
  std::vector<std::string> cells;
  std::string json;    // The line itself, in a JSON Lines file.
  absl::Status fault;  // Why it could not be split. Its first line is then its only cell.

  bool IsBlank() const;

  // Empty past the last cell.
  std::string_view operator[](size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

// Reads the next row of delimited text, which spans lines where a quoted cell does. Cells lose the
// spaces around them. A faulty row costs only its first line. False at the end.
absl::StatusOr<bool> ReadCells(Lines& lines, std::string_view delimiter, Row& row);

// Splits one line by itself.
std::vector<std::string> SplitLine(std::string_view line, std::string_view delimiter);

// A line of CSV, in which no cell can be taken by a spreadsheet for a formula.
std::string JoinCells(const std::vector<std::string>& cells);

}  // namespace longtail
