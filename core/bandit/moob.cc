#include "core/bandit/moob.h"

#include <algorithm>

#include "core/base/top_items.h"

namespace longtail {

Selection Select(std::span<const Offer> offers, size_t count, const MoobRule& rule,
                 Random& random) {
  const size_t reach = std::max(count + rule.pool - 1, rule.shortlist);
  TopItems top(std::min(reach, offers.size()));
  for (uint32_t i = 0; i < offers.size(); ++i) {
    top.Offer(ItemIndex{i}, offers[i].bound - (rule.price * offers[i].rank));
  }
  Selection selection;
  for (const ScoredItem& next : std::move(top).Take())
    selection.shortlist.push_back(Raw(next.item));

  if (rule.guest && std::ranges::count(selection.shortlist, *rule.guest) == 0)
    selection.shortlist.push_back(*rule.guest);

  std::vector<uint32_t> left = selection.shortlist;
  while (selection.picks.size() < count && !left.empty()) {
    // The least shown candidate leaves the smallest Gini index.
    const auto pool = std::span(left).first(std::min(rule.pool, left.size()));
    const auto least =
        std::ranges::min_element(pool, {}, [&](uint32_t i) { return offers[i].shown; });
    const auto guest =
        selection.picks.size() + 1 == count ? std::ranges::find(left, rule.guest) : left.end();
    const ptrdiff_t best = guest != left.end() ? guest - left.begin() : least - pool.begin();
    const ptrdiff_t chosen = random.Chance(rule.random_share) ? random.Below(left.size()) : best;
    const double propensity = (rule.random_share / static_cast<double>(left.size())) +
                              (chosen == best ? 1 - rule.random_share : 0);
    selection.picks.push_back({left[chosen], static_cast<float>(propensity)});
    left.erase(left.begin() + chosen);
  }
  return selection;
}

}  // namespace longtail
