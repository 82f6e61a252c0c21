#include "core/base/spelling.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/ascii.h"

namespace longtail {
namespace {

bool WithinEdits(std::string_view a, std::string_view b, int edits) {
  const auto [in_a, in_b] =
      std::ranges::mismatch(a, b, {}, absl::ascii_tolower, absl::ascii_tolower);
  a = {in_a, a.end()};
  b = {in_b, b.end()};
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  if (edits == 0) return false;
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return WithinEdits(a.substr(1), b, edits - 1) || WithinEdits(a, b.substr(1), edits - 1) ||
         WithinEdits(a.substr(1), b.substr(1), edits - 1) ||
         (swapped && WithinEdits(a.substr(2), b.substr(2), edits - 1));
}

}  // namespace

bool IsMisspelling(std::string_view a, std::string_view b) {
  constexpr size_t kLongName = 9;
  const auto digits = std::views::filter(absl::ascii_isdigit);
  return a != b && std::ranges::equal(a | digits, b | digits) &&
         WithinEdits(a, b, std::min(a.size(), b.size()) < kLongName ? 1 : 2);
}

}  // namespace longtail
