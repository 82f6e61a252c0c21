#include "formats/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "formats/lines.h"

namespace longtail {
namespace {

// Whether the digits are in groups as thousands are: "12,345,678".
bool IsGrouped(std::string_view digits, char separator) {
  const std::vector<absl::string_view> groups = absl::StrSplit(Absl(digits), separator);
  return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](absl::string_view group) { return group.size() == 3; });
}

std::string WithoutOrnaments(std::string_view text) {
  if (text.find_first_not_of("0123456789.,-") == std::string_view::npos) return std::string(text);
  std::string bare = absl::StrReplaceAll(Absl(text), {{"$", ""},
                                                      {"€", ""},
                                                      {"£", ""},
                                                      {"¥", ""},
                                                      {"'", ""},
                                                      {"−", "-"},
                                                      {"\u00a0", " "},
                                                      {"\u202f", " "}});
  absl::StripAsciiWhitespace(&bare);
  if (bare.starts_with('(') && bare.ends_with(')')) bare = "-" + bare.substr(1, bare.size() - 2);
  if (bare.starts_with('+')) bare.erase(0, 1);
  const size_t sign = bare.starts_with('-') ? 1 : 0;
  if (IsGrouped(bare.substr(sign, bare.find_first_of(".,") - sign), ' ')) std::erase(bare, ' ');
  return bare;
}

}  // namespace

std::optional<double> Numbers::Try(std::string_view text) {
  std::string number = WithoutOrnaments(text);
  char decimal = 0;
  bool certain = false;
  if (const size_t last = number.find_last_of(".,"); last != std::string::npos) {
    const size_t sign = number.starts_with('-') ? 1 : 0;
    const char mark = number[last];
    const char other = mark == '.' ? ',' : '.';
    certain = !IsGrouped(number.substr(sign), mark) || number.find(other) != std::string::npos;
    const char usual = decimal_ != 0 ? decimal_ : (guess_comma_ ? mark : '.');
    decimal = certain ? mark : (std::ranges::count(number, mark) > 1 ? other : usual);
    const char thousands = decimal == '.' ? ',' : '.';
    const std::string whole = number.substr(sign, number.find(decimal) - sign);
    if (number.find(thousands) != std::string::npos && !IsGrouped(whole, thousands)) {
      return std::nullopt;
    }
    std::erase(number, thousands);
    std::ranges::replace(number, decimal, '.');
  }
  double value = 0;
  const char* end = number.data() + number.size();
  const auto parsed = std::from_chars(number.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value)) return std::nullopt;
  if (certain) decimal_ = decimal;
  return value;
}

absl::StatusOr<double> Numbers::Read(std::string_view field, std::string_view text) {
  if (const auto value = Try(text)) return *value;
  return Invalid(Absl(field), " ", Quote(text), " is not a number");
}

bool IsMissing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> kSpellings = {"",     "NA",  "N/A", "#N/A", "NULL",
                                                          "null", "NaN", "nan", "\\N"};
  return cell.size() <= 4 && std::ranges::contains(kSpellings, cell);
}

}  // namespace longtail
