#pragma once

#include "absl/time/clock.h"
#include "core/base/time.h"

namespace longtail {

// The wall clock, for the server and the client. The engine is told the time.
inline Micros Now() { return absl::ToUnixMicros(absl::Now()); }

}  // namespace longtail
