#pragma once

#include "absl/time/clock.h"
#include "core/base/time.h"

namespace longtail {

inline Micros Now() { return absl::ToUnixMicros(absl::Now()); }

}  // namespace longtail
