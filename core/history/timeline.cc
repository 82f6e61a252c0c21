#include "core/history/timeline.h"

#include <algorithm>

namespace longtail {

void Timeline::Add(Micros time) {
  latest_ = std::max(latest_, time);
  const auto day = static_cast<int32_t>(time / kDay);
  const auto next = std::ranges::lower_bound(days_, day);
  if (next == days_.end() || *next != day) days_.insert(next, day);
}

void Timeline::Truncate(Micros time) {
  days_.erase(std::ranges::upper_bound(days_, time / kDay), days_.end());
  latest_ = std::min({latest_, time, days_.empty() ? 0 : ((days_.back() + 1) * kDay) - 1});
}

Micros Timeline::Position(Micros time) const {
  const auto day = static_cast<int32_t>(time / kDay);
  const auto next = std::ranges::lower_bound(days_, day);
  const bool active = next != days_.end() && *next == day;
  return ((next - days_.begin()) * kDay) + (active ? time % kDay : 0);
}

}  // namespace longtail
