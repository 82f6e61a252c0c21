#include "core/base/unique.h"

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"

namespace longtail {

uint64_t FreshBits() {
  thread_local absl::BitGen generator;
  return generator();
}

std::string UniqueId() {
  return absl::StrCat(absl::Hex(FreshBits(), absl::kZeroPad16),
                      absl::Hex(FreshBits(), absl::kZeroPad16));
}

}  // namespace longtail
