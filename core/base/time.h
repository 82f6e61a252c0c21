#pragma once

#include <cstdint>

namespace longtail {

// A duration, or a moment counted from the Unix epoch.
using Micros = int64_t;

inline constexpr Micros kSecond = 1'000'000;
inline constexpr Micros kMinute = 60 * kSecond;
inline constexpr Micros kHour = 60 * kMinute;
inline constexpr Micros kDay = 24 * kHour;
inline constexpr Micros kWeek = 7 * kDay;

constexpr float InDays(Micros duration) { return static_cast<float>(duration) * (1.0F / kDay); }

}  // namespace longtail
