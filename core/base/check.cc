#include "core/base/check.h"

#include <cstdio>
#include <cstdlib>
#include <print>

namespace longtail {

void FailCheck(const char* claim, const std::source_location& where) {
  std::println(stderr, "{}:{}: check failed: {}", where.file_name(), where.line(), claim);
  std::abort();
}

}  // namespace longtail
