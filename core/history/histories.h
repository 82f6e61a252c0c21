#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "core/base/item_set.h"
#include "core/history/behavior.h"
#include "core/history/timeline.h"

namespace longtail {

// How many people did each behaviour with one item. Repeats by one user count once, so a bot
// cannot make an item popular; each anonymous action counts.
using ItemTally = PerBehavior<uint32_t>;

// What each user did, in bounded space. Not thread-safe.
class Histories {
 public:
  static constexpr size_t kUserCap = 4096;
  static constexpr size_t kAnonymousCap = 1 << 18;

  struct Earlier {
    bool operator()(const Action& a, const Action& b) const { return a.time < b.time; }
  };
  using Anonymous = absl::btree_multiset<Action, Earlier>;

  // A history over its cap loses the weakest actions of its older half.
  void Add(UserIndex user, Action action);
  // Over their cap, the oldest by their own times go, however late they came.
  void AddAnonymous(Action action);

  // Removes and returns a history.
  std::vector<Action> Take(UserIndex user);

  // Each removes the actions on these items, and returns how many there were.
  size_t Forget(UserIndex user, const ItemSet& items);
  size_t ForgetAnonymous(const ItemSet& items);

  // Moves the actions that are dated after `now` back by `error`. Returns how many there were.
  size_t Rewind(Micros now, Micros error);

  // Oldest first.
  std::span<const Action> Of(UserIndex user) const;
  const Anonymous& anonymous() const { return anonymous_; }

  // Of the actions that are kept.
  ItemTally Tally(ItemIndex item) const {
    return Raw(item) < tallies_.size() ? tallies_[Raw(item)] : ItemTally{};
  }
  const PerBehavior<uint64_t>& totals() const { return totals_; }

  // How many items have had each behaviour, and any sign of interest.
  const PerBehavior<uint32_t>& items_with() const { return items_with_; }
  size_t liked_items() const { return liked_items_; }
  size_t actions() const { return users_actions_ + anonymous_.size(); }  // Repeats included.

  const Timeline& timeline() const { return timeline_; }
  Timeline& timeline() { return timeline_; }
  size_t users() const { return histories_.size(); }
  size_t items() const { return tallies_.size(); }

  // Puts back what `Of` gave, for a user who has no history.
  void Restore(UserIndex user, std::vector<Action> history);

 private:
  std::vector<Action>& Mutable(UserIndex user);
  void Count(Action action, int change);
  void CountDistinct(std::span<const Action> history, int change);

  std::vector<std::vector<Action>> histories_;
  Anonymous anonymous_;
  std::vector<ItemTally> tallies_;
  PerBehavior<uint64_t> totals_{};
  PerBehavior<uint32_t> items_with_{};
  size_t liked_items_ = 0;
  size_t users_actions_ = 0;
  Timeline timeline_;
};

// Visits the anonymous actions, and then each user's.
void ForEachAction(const Histories& histories, const auto& visit) {
  for (const Action& action : histories.anonymous()) visit(action);
  for (uint32_t user = 0; user < histories.users(); ++user) {
    for (const Action& action : histories.Of(UserIndex{user})) visit(action);
  }
}

// The sum of all items' Interest.
uint64_t TotalInterest(const Histories& histories);

// The number of people who showed interest in an item, counting each kind of interest.
uint32_t Interest(const ItemTally& tally);

}  // namespace longtail
