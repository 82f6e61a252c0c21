#pragma once

#include <optional>

#include "core/base/time.h"

namespace longtail {

// The wall clock, except that a jump of over an hour is believed only once it has lasted ten
// minutes. One wrong reading would otherwise expire every decision. Not thread-safe.
class LogClock {
 public:
  // `uptime` is from a clock that nobody sets.
  Micros Read(Micros wall, Micros uptime) {
    const Micros offset = wall - uptime;
    if (std::abs(offset - offset_.value_or(offset)) > kHour) {
      if (!doubted_since_) doubted_since_ = uptime;
      if (uptime - *doubted_since_ < 10 * kMinute) return uptime + *offset_;
    }
    offset_ = offset;
    doubted_since_.reset();
    return wall;
  }

 private:
  std::optional<Micros> offset_;
  std::optional<Micros> doubted_since_;
};

}  // namespace longtail
