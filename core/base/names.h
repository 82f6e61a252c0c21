#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace longtail {

// The value of an enum whose spellings are `names`, or an error that lists them.
template <typename Enum, size_t N>
absl::StatusOr<Enum> ParseName(std::string_view field, std::string_view name,
                               const std::array<std::string_view, N>& names) {
  for (size_t i = 0; i < N; ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  std::string choices;
  for (const std::string_view choice : names) {
    absl::StrAppend(&choices, choices.empty() ? "" : ", ", Absl(choice));
  }
  constexpr size_t kLongestEcho = 64;
  return Invalid(Absl(field),
                 name.size() > kLongestEcho ? "" : absl::StrCat(" \"", Absl(name), "\""),
                 " is not one of: ", choices);
}

}  // namespace longtail
