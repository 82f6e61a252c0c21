#pragma once

#include <chrono>
#include <ctime>

#include "core/base/time.h"

namespace longtail {

// The wall clock, for the server and the client. The engine is told the time.
inline Micros Now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

// A clock that nobody sets. Unlike steady_clock, it runs while a laptop sleeps.
inline Micros Uptime() {
  timespec uptime{};
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  return (uptime.tv_sec * kSecond) + (uptime.tv_nsec / 1000);
}

}  // namespace longtail
