#pragma once

#include <span>
#include <vector>

#include "core/history/behavior.h"
#include "core/history/timeline.h"
#include "core/history/weights.h"

namespace longtail {

// All that one user did with one item. Ages are in days, on the tenant's timeline.
struct Affinity {
  ItemIndex item{};
  PerBehavior<uint16_t> counts{};
  float confidence = 0;  // c = Σ w / (1 + age/τ) over the actions.
  float immediate = 0;   // The same with τ of an hour.
  float lasting = 0;     // The same with τ of three months.
  float last_age = 0;
  float first_age = 0;
  uint16_t days = 0;      // With an action on this item.
  uint16_t days_ago = 0;  // The user's active days since the last such action.
  // Their last word on it: a dislike or a return, with no favorite, cart or purchase since.
  bool rejected = false;
  bool in_cart = false;  // Neither removed nor bought since it was last added.

  uint16_t Count(Behavior behavior) const { return counts[Raw(behavior)]; }

  // Actions that are `goal` or stronger.
  uint32_t Reached(Behavior goal) const {
    uint32_t sum = 0;
    for (size_t b = Raw(goal); b <= Raw(Behavior::kPurchase); ++b) sum += counts[b];
    return sum;
  }
};

// A history summed up by item.
struct Profile {
  std::vector<Affinity> items;  // Most recently touched first.
  uint32_t days = 0;            // With any action.
};

struct Confidence {
  BehaviorWeights weights{};
  Micros tau = kWeek;
};

// `history` is oldest first. `now` is a wall time; actions after it have age zero.
Profile Summarize(std::span<const Action> history, const Confidence& confidence,
                  const Timeline& timeline, Micros now);

}  // namespace longtail
