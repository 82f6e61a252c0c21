#include "formats/header.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "formats/lines.h"

namespace longtail {

std::string Squeeze(std::string_view name) {
  std::string squeezed;
  for (const char c : name) {
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c)) squeezed += absl::ascii_tolower(c);
  }
  return squeezed;
}

Columns::Columns(const Header& header) : header_(header) {
  std::ranges::transform(header, std::back_inserter(squeezed_), Squeeze);
}

std::optional<size_t> Columns::Find(std::string_view name) const {
  const auto find = [](const Header& names, std::string_view wanted) -> std::optional<size_t> {
    const auto found = std::ranges::find(names, wanted);
    if (found == names.end() || wanted.empty()) return std::nullopt;
    return found - names.begin();
  };
  const std::optional<size_t> exact = find(header_, name);
  return exact ? exact : find(squeezed_, Squeeze(name));
}

std::optional<size_t> Columns::Find(std::span<const std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const auto column = Find(name)) return column;
  }
  return std::nullopt;
}

std::string ListColumns(const Header& header) {
  constexpr size_t kMost = 20;
  std::string list;
  for (size_t i = 0; i < std::min(kMost, header.size()); ++i) {
    absl::StrAppend(&list, i == 0 ? "" : ", ", Quote(header[i]));
  }
  return header.size() > kMost ? list + ", ..." : list;
}

}  // namespace longtail
