#pragma once

#include <cstdint>
#include <vector>

#include "core/base/time.h"

namespace longtail {

// The tenant's own clock: it stops at the latest event, and skips days on which nothing happened.
// Ages are measured on it, so a log that ended years ago is as fresh as on its last day, and stays
// so when live events follow it.
class Timeline {
 public:
  void Add(Micros time);
  // Forgets that anything happened after `time`.
  void Truncate(Micros time);

  // `time` on this clock. Never decreases as `time` grows.
  Micros Position(Micros time) const;

  // The time of the latest event.
  Micros latest() const { return latest_; }
  const std::vector<int32_t>& days() const { return days_; }

 private:
  std::vector<int32_t> days_;  // Sorted.
  Micros latest_ = 0;
};

}  // namespace longtail
