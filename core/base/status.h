#pragma once

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define LONGTAIL_JOIN_INNER(a, b) a##b
#define LONGTAIL_JOIN(a, b) LONGTAIL_JOIN_INNER(a, b)

#define RETURN_IF_ERROR(expression)                                   \
  do {                                                                \
    if (absl::Status error = (expression); !error.ok()) return error; \
  } while (false)

#define ASSIGN_OR_RETURN(target, expression)                                                  \
  auto LONGTAIL_JOIN(result, __LINE__) = (expression);                                        \
  if (!LONGTAIL_JOIN(result, __LINE__).ok()) return LONGTAIL_JOIN(result, __LINE__).status(); \
  target = *std::move(LONGTAIL_JOIN(result, __LINE__))

namespace longtail {

// Debian builds Abseil with a string_view of its own.
inline absl::string_view Absl(std::string_view text) { return {text.data(), text.size()}; }

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The same error, saying where it happened.
inline absl::Status Within(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(Absl(place), ": ", status.message())};
}

}  // namespace longtail
