#include "core/bandit/moob.h"

#include <algorithm>

#include "core/base/top_items.h"

namespace longtail {
namespace {

// The offers that could be picked, best first, and then the guest if it is not among them.
std::vector<uint32_t> Contenders(std::span<const Offer> offers, size_t count,
                                 const MoobRule& rule) {
  const size_t reach = rule.quota ? SIZE_MAX : std::max(count + rule.pool - 1, rule.shortlist);
  TopItems top(std::min(reach, offers.size()));
  for (uint32_t i = 0; i < offers.size(); ++i) {
    top.Offer(ItemIndex{i}, offers[i].bound - (rule.price * offers[i].rank));
  }
  std::vector<uint32_t> order;
  order.reserve(std::min(reach, offers.size()) + 1);
  for (const ScoredItem& next : std::move(top).Take()) order.push_back(Raw(next.item));
  if (rule.guest && !std::ranges::contains(order, *rule.guest)) order.push_back(*rule.guest);
  return order;
}

}  // namespace

Selection Select(std::span<const Offer> offers, size_t count, const MoobRule& rule,
                 Random& random) {
  Selection selection{.shortlist = Contenders(offers, count, rule)};
  std::vector<uint32_t> left = selection.shortlist;
  std::optional<Quota> quota = rule.quota;
  while (selection.picks.size() < count && !left.empty()) {
    // The least shown candidate leaves the smallest Gini index.
    const auto pool = std::span(left).first(std::min(rule.pool, left.size()));
    const auto least =
        std::ranges::min_element(pool, {}, [&](uint32_t i) { return offers[i].shown; });
    const auto guest =
        selection.picks.size() + 1 == count ? std::ranges::find(left, rule.guest) : left.end();
    const size_t best = guest != left.end() ? guest - left.begin() : least - pool.begin();
    const size_t drawable = std::min(left.size(), std::max<size_t>(rule.shortlist, 1));
    const size_t chosen = random.Chance(rule.random_share) ? random.Below(drawable) : best;
    const double propensity =
        (chosen < drawable ? rule.random_share / static_cast<double>(drawable) : 0) +
        (chosen == best ? 1 - rule.random_share : 0);
    const uint32_t offer = left[chosen];
    selection.picks.push_back({offer, static_cast<float>(propensity)});
    left.erase(left.begin() + static_cast<ptrdiff_t>(chosen));
    if (!quota) continue;
    quota->Take(offer);
    std::erase_if(left, [&](uint32_t other) { return !quota->Allows(other); });
  }
  return selection;
}

}  // namespace longtail
