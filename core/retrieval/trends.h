#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/history/histories.h"
#include "core/history/profile.h"

namespace longtail {

// What the crowd has done with one item. Ages are in days.
struct Trend {
  // People who liked it, each fading with this time constant since they last touched it.
  float hour = 0;
  float day = 0;
  float fortnight = 0;
  float repeat_rate = 0;  // Share of the people who reached the goal with it and did so again.
  float age = 0;          // Since its first event.
  float idle = 0;         // Since its last.
  uint32_t interest = 0;  // Its tally when this was worked out.

  float Heat() const {
    return (4 * hour) + (2 * day) + fortnight + (0.1F * std::log1p(static_cast<float>(interest)));
  }
};

// Every item's trend at one moment. Immutable once finished.
class Trends {
 public:
  Trends() = default;
  explicit Trends(const Histories& histories);

  // Call for each user's profile, and then Finish.
  // `consuming` is the behaviour whose repeats `people_repeat` counts.
  void Add(const Profile& profile, Behavior goal, Behavior consuming);
  void Finish(const Histories& histories, Behavior goal);

  const Trend& operator[](ItemIndex item) const {
    static constexpr Trend kNone;
    return Raw(item) < trends_.size() ? trends_[Raw(item)] : kNone;
  }
  std::span<const ItemIndex> hottest_first() const { return order_; }
  size_t size() const { return trends_.size(); }
  uint64_t interest() const { return interest_; }

  // Whether people often consume an item again on a later day.
  bool people_repeat() const;

 private:
  // Weeks with no events, which ages on the timeline leave out.
  struct Gap {
    float age = 0;   // Of its end.
    float days = 0;  // That it counts for.
  };

  void Touch(ItemIndex item, float first_age, float last_age);

  std::vector<Gap> gaps_;
  std::vector<Trend> trends_;
  std::vector<ItemIndex> order_;
  uint64_t interest_ = 0;
  uint64_t reached_ = 0;
  uint64_t repeated_ = 0;
};

// How often the user came back, on another day, to reach the goal with this item again.
uint32_t Repeats(const Affinity& affinity, Behavior goal);

}  // namespace longtail
