#include "core/history/histories.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace longtail {
namespace {

uint64_t Kind(const Action& action) {
  return (uint64_t{Raw(action.item)} << 8) | Raw(action.behavior);
}

// Drops an eighth of a history from its older half: views first, purchases, returns and dislikes
// last, because those keep items out of lists.
void Thin(std::vector<Action>& history) {
  constexpr std::array kDropOrder = {Behavior::kView,   Behavior::kClick,    Behavior::kCartRemove,
                                     Behavior::kCart,   Behavior::kFavorite, Behavior::kPurchase,
                                     Behavior::kReturn, Behavior::kDislike};
  const size_t older = history.size() / 2;
  PerBehavior<size_t> quota{};
  for (size_t i = 0; i < older; ++i) ++quota[Raw(history[i].behavior)];
  size_t excess = history.size() / 8;
  for (const Behavior behavior : kDropOrder) {
    quota[Raw(behavior)] = std::min(quota[Raw(behavior)], excess);
    excess -= quota[Raw(behavior)];
  }
  size_t kept = 0;
  for (const Action& action : history) {
    if (size_t& left = quota[Raw(action.behavior)]; left > 0) {
      --left;
    } else {
      history[kept++] = action;
    }
  }
  history.resize(kept);
}

}  // namespace

void Histories::Add(UserIndex user, Action action) {
  std::vector<Action>& history = Mutable(user);
  if (history.size() >= kUserCap) {
    CountDistinct(history, -1);
    users_actions_ -= history.size();
    Thin(history);
    users_actions_ += history.size();
    CountDistinct(history, 1);
  }
  const auto same_kind = [&](const Action& other) { return Kind(other) == Kind(action); };
  if (std::none_of(history.rbegin(), history.rend(), same_kind)) Count(action, 1);
  const auto earlier = std::find_if(history.rbegin(), history.rend(),
                                    [&](const Action& other) { return other.time <= action.time; });
  history.insert(earlier.base(), action);
  ++users_actions_;
  timeline_.Add(action.time);
}

void Histories::AddAnonymous(Action action) {
  anonymous_.insert(action);
  Count(action, 1);
  timeline_.Add(action.time);
  if (anonymous_.size() <= kAnonymousCap) return;
  Count(*anonymous_.begin(), -1);
  anonymous_.erase(anonymous_.begin());
}

std::vector<Action> Histories::Take(UserIndex user) {
  CountDistinct(Of(user), -1);
  users_actions_ -= Of(user).size();
  return std::exchange(Mutable(user), {});
}

size_t Histories::Forget(UserIndex user, const ItemSet& items) {
  const auto is_gone = [&](const Action& action) { return items.Contains(action.item); };
  std::vector<Action> gone;
  std::ranges::copy_if(Of(user), std::back_inserter(gone), is_gone);
  CountDistinct(gone, -1);
  users_actions_ -= gone.size();
  return std::erase_if(Mutable(user), is_gone);
}

size_t Histories::ForgetAnonymous(const ItemSet& items) {
  return absl::erase_if(anonymous_, [&](const Action& action) {
    if (items.Contains(action.item)) Count(action, -1);
    return items.Contains(action.item);
  });
}

size_t Histories::Rewind(Micros now, Micros error) {
  size_t moved = 0;
  timeline_.Truncate(now);
  const auto rewind = [&](Action& action) {
    if (action.time <= now) return;
    action.time = std::clamp<Micros>(action.time - error, 0, now);
    timeline_.Add(action.time);
    ++moved;
  };
  for (std::vector<Action>& history : histories_) {
    if (history.empty() || history.back().time <= now) continue;
    std::ranges::for_each(history, rewind);
    std::ranges::stable_sort(history, Earlier());
  }
  for (Action action : std::exchange(anonymous_, {})) {
    rewind(action);
    anonymous_.insert(action);
  }
  return moved;
}

void Histories::Restore(UserIndex user, std::vector<Action> history) {
  users_actions_ += history.size();
  CountDistinct(history, 1);
  for (const Action& action : history) timeline_.Add(action.time);
  Mutable(user) = std::move(history);
}

std::span<const Action> Histories::Of(UserIndex user) const {
  if (Raw(user) >= histories_.size()) return {};
  return histories_[Raw(user)];
}

std::vector<Action>& Histories::Mutable(UserIndex user) {
  if (Raw(user) >= histories_.size()) histories_.resize(Raw(user) + 1);
  return histories_[Raw(user)];
}

void Histories::Count(Action action, int change) {
  if (Raw(action.item) >= tallies_.size()) tallies_.resize(Raw(action.item) + 1);
  ItemTally& tally = tallies_[Raw(action.item)];
  const ItemTally before = tally;
  const size_t behavior = Raw(action.behavior);
  tally[behavior] += change;
  if (before[behavior] == 0 || tally[behavior] == 0) {
    items_with_[behavior] += change;
    if ((Interest(before) == 0) != (Interest(tally) == 0)) liked_items_ += change;
  }
  totals_[behavior] += change;
}

void Histories::CountDistinct(std::span<const Action> history, int change) {
  std::vector<Action> kinds(history.begin(), history.end());
  std::ranges::sort(kinds, {}, Kind);
  const auto repeats = std::ranges::unique(kinds, {}, Kind);
  for (const Action& action : std::span(kinds.begin(), repeats.begin())) Count(action, change);
}

uint64_t TotalInterest(const Histories& histories) {
  const auto& totals = histories.totals();
  return std::accumulate(totals.begin(), totals.begin() + Raw(Behavior::kPurchase) + 1,
                         uint64_t{0});
}

uint32_t Interest(const ItemTally& tally) {
  return std::accumulate(tally.begin(), tally.begin() + Raw(Behavior::kPurchase) + 1, 0U);
}

}  // namespace longtail
