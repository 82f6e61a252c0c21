#include "core/history/profile.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

namespace longtail {
namespace {

// Follows one user's actions on one item from the latest back, so that the last word stands.
class LastWord {
 public:
  // Returns false for an action that a later one has taken back.
  bool Hear(const Action& action, Affinity& affinity) {
    using enum Behavior;
    const Behavior behavior = action.behavior;
    if (behavior == kCart || behavior == kCartRemove || behavior == kPurchase) {
      if (!std::exchange(cart_known_, true)) affinity.in_cart = behavior == kCart;
    }
    if (word_ == kReturn && behavior == kPurchase) {
      // Sending back a small part of an order, as a wholesaler does, rejects nothing.
      affinity.rejected = returned_ == 0 || 2 * returned_ >= action.value;
      word_ = kPurchase;
    }
    if (!word_ && (behavior == kDislike || behavior == kReturn || Reaches(behavior, kFavorite))) {
      word_ = behavior;
      affinity.rejected = !IsPositive(behavior);
    }
    if (word_ == kReturn && behavior == kReturn) returned_ += std::abs(action.value);
    if (word_ == kDislike) return !IsPositive(behavior);
    return behavior != kDislike || affinity.rejected;
  }

 private:
  float returned_ = 0;
  std::optional<Behavior> word_;
  bool cart_known_ = false;
};

}  // namespace

Profile Summarize(std::span<const Action> history, const Confidence& confidence,
                  const Timeline& timeline, Micros now) {
  struct Cell {
    uint32_t place = 0;  // In `profile.items`, from 1.
    uint32_t day = 0;    // The last day counted for the item.
    LastWord last_word;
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
    const bool stands = cell.last_word.Hear(action, affinity);
    const auto weight = static_cast<float>(stands ? confidence.weights[Raw(action.behavior)] : 0);
    if (stands || IsPositive(action.behavior)) ++affinity.counts[Raw(action.behavior)];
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
