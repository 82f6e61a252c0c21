#include "core/history/goal.h"

#include <algorithm>

namespace longtail {
namespace {

uint64_t Commonest(const Histories& histories, Behavior strongest) {
  return std::ranges::max(std::span(histories.totals()).first(Raw(strongest) + 1));
}

// Whether a behaviour is what happens to the catalogue at large.
bool IsWidespread(const Histories& histories, Behavior behavior) {
  constexpr size_t kManyItems = 50;      // More than any site has subscription plans.
  constexpr uint64_t kRarestRate = 500;  // Shops sell once in 30 to 300 views.
  const size_t liked = histories.liked_items();
  const size_t enough = std::min(liked, std::clamp<size_t>(liked / 5, 2, kManyItems));
  return histories.items_with()[Raw(behavior)] >= enough &&
         kRarestRate * histories.totals()[Raw(behavior)] >=
             Commonest(histories, Behavior::kPurchase);
}

}  // namespace

Behavior Consuming(const Histories& histories) {
  for (const Behavior behavior : {Behavior::kPurchase, Behavior::kCart}) {
    if (IsWidespread(histories, behavior)) return behavior;
  }
  return Behavior::kView;
}

Behavior Goal(const Histories& histories) {
  using enum Behavior;
  constexpr uint64_t kEnoughToLearn = 200;
  const auto total = [&](Behavior behavior) { return histories.totals()[Raw(behavior)]; };
  for (const Behavior behavior : {kPurchase, kCart}) {
    if (IsWidespread(histories, behavior) &&
        total(behavior) >= std::min(kEnoughToLearn, Commonest(histories, kPurchase))) {
      return behavior;
    }
  }
  const uint64_t commonest = Commonest(histories, kFavorite);
  if (commonest == 0) return total(kPurchase) >= total(kCart) ? kPurchase : kCart;
  // Shares and likes follow a few reads in a hundred, and must not take the place of reading.
  const uint64_t usual = std::max(commonest / 4, std::min(kEnoughToLearn, commonest));
  return total(kFavorite) >= usual ? kFavorite : total(kClick) >= usual ? kClick : kView;
}

}  // namespace longtail
