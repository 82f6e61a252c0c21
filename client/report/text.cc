#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "client/report/report.h"
#include "core/base/status.h"

namespace longtail {
namespace {

int Decimals(double value) {
  if (value == 0 || !std::isfinite(value)) return 0;
  return std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 6);
}

size_t Width(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string Show(double value) { return absl::StrFormat("%.*f", Decimals(value), value); }

std::string Show(const Interval& value) {
  if (value.margin == 0) return Show(value.mean);
  const int decimals = Decimals(std::max(std::abs(value.mean), value.margin));
  return absl::StrFormat("%.*f ± %.*f", decimals, value.mean, decimals, value.margin);
}

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char c : text) {
    printable += absl::ascii_iscntrl(c) ? absl::StrFormat("\\x%02x", c) : std::string(1, c);
  }
  return printable;
}

std::string ToText(const Grid& grid) {
  std::vector<size_t> widths;
  for (const auto& row : grid.rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], Width(Printable(row[i])));
    }
  }
  std::string text = grid.title.empty() ? "" : Printable(grid.title) + "\n";
  for (const auto& row : grid.rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]);
      absl::StrAppend(&line, cell, std::string(widths[i] - Width(cell) + 2, ' '));
    }
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

std::string ToText(const Report& report) {
  std::string text = Printable(report.title) + "\n";
  for (const std::string& note : report.notes) absl::StrAppend(&text, Printable(note), "\n");
  for (const Grid& grid : report.grids) absl::StrAppend(&text, "\n", ToText(grid));
  return text;
}

}  // namespace longtail
