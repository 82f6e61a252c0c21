#include "core/history/profile.h"

#include <algorithm>
#include <bit>

namespace longtail {

Profile Summarize(std::span<const Action> history, const Confidence& confidence,
                  const Timeline& timeline, Micros now) {
  struct Cell {
    uint32_t place = 0;  // In `profile.items`, from 1.
    uint32_t day = 0;    // The last day counted for the item.
  };
  std::vector<Cell> cells(std::bit_ceil((2 * history.size()) + 1));
  Profile profile;
  profile.items.reserve(history.size());
  const Micros present = timeline.Position(now);
  const float tau = InDays(confidence.tau);
  Micros midnight = -kDay;
  Micros midnight_age = 0;

  for (size_t i = history.size(); i-- > 0;) {
    const Action& action = history[i];
    if (action.time < midnight || profile.days == 0) {
      midnight = action.time / kDay * kDay;
      midnight_age = present - timeline.Position(midnight);
      ++profile.days;
    }
    const float age = InDays(std::max<Micros>(0, midnight_age - (action.time - midnight)));

    size_t at = (Raw(action.item) * uint64_t{0x9e3779b97f4a7c15} >> 40) & (cells.size() - 1);
    while (cells[at].place != 0 && profile.items[cells[at].place - 1].item != action.item) {
      at = (at + 1) & (cells.size() - 1);
    }
    Cell& cell = cells[at];
    if (cell.place == 0) {
      profile.items.push_back({.item = action.item,
                               .last_age = age,
                               .days_ago = static_cast<uint16_t>(profile.days - 1)});
      cell.place = profile.items.size();
    }

    Affinity& affinity = profile.items[cell.place - 1];
    const auto weight = static_cast<float>(confidence.weights[Raw(action.behavior)]);
    ++affinity.counts[Raw(action.behavior)];
    affinity.confidence += weight * tau / (tau + age);
    affinity.immediate += weight / (1 + (age * 24));
    affinity.lasting += weight * 90 / (90 + age);
    affinity.first_age = age;
    affinity.days += cell.day == profile.days ? 0 : 1;
    cell.day = profile.days;
  }
  return profile;
}

}  // namespace longtail
