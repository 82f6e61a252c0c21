#include "core/engine/choice.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace longtail {
namespace {

constexpr double kRandomShare = 0.01;
constexpr size_t kShortlist = 50;

}  // namespace

void Choice::Appraise(const Bandit& bandit) {
  double exploration = brief_.Explores() ? 1 : 0;
  if (brief_.policy == Policy::kLongtail) exploration *= brief_.budget.Exploration();
  const Bandit::Occasion occasion = bandit.Prepare(brief_.context, exploration);
  context_effect_ = occasion.context_effect;
  curve_ = bandit.shared.curve;
  outlooks_ = bandit.Predict(std::span(candidates_.items).first(candidates_.open),
                             candidates_.traits, ranking_.log_shares, occasion);
}

void Choice::Price(const Exposure& exposure, Random& explorer) {
  offers_.resize(candidates_.open);
  if (brief_.policy == Policy::kExternal) return;  // Equal offers keep the caller's order.
  const float per_member = 1 / static_cast<float>(std::max<size_t>(1, exposure.members()));
  const double jitter = brief_.Explores() ? 1e-5 : 0;
  for (size_t c = 0; c < offers_.size(); ++c) {
    const uint32_t shown = exposure.Count(candidates_.items[c]);
    const float weight = candidates_.Weight(c);
    // Items that were never shown share their middle rank. With the top one, they would cost nearly
    // as much as the most shown wherever they are most of the catalogue, and stay unshown.
    const float scale = shown == 0 ? per_member / 2 : per_member;
    // An item that is held back gets nothing for being rarely shown.
    const float rank = weight < 1 ? 1 : static_cast<float>(exposure.Rank(shown)) * scale;
    offers_[c] = {
        Weigh(c, outlooks_[c].bound) * static_cast<float>(1 + (jitter * explorer.Uniform())),
        weight < 1 ? UINT32_MAX : shown, rank};
  }
}

void Choice::Select(uint64_t seed) {
  const Query& query = brief_.query;
  Random random(seed);
  if (query.cap) rule_.quota.emplace(candidates_.groups, query.cap->most);
  if (brief_.policy == Policy::kLongtail) {
    std::vector<Offer> means(offers_.size());
    for (size_t c = 0; c < means.size(); ++c) {
      means[c].bound = Weigh(c, outlooks_[c].mean);
    }
    const Selection greedy = longtail::Select(means, query.count, rule_, random);
    greedy_reward_ = ExpectedReward(greedy);
    if (brief_.Explores()) {
      rule_.price = static_cast<float>(brief_.budget.Price()) * std::abs(greedy_reward_) /
                    static_cast<float>(query.count);
      RationNewItems(greedy);
    }
  }
  rule_.shortlist = brief_.Offered().empty() ? std::max(kShortlist, 2 * query.count) : SIZE_MAX;
  if (!brief_.resting.empty()) {
    const size_t awake = offers_.size() - std::ranges::count(offers_, UINT32_MAX, &Offer::shown);
    rule_.shortlist = std::min(rule_.shortlist, awake - std::min(awake, query.count - 1));
  }
  if (brief_.Explores()) rule_.random_share = kRandomShare;
  // A random slot can lose nearly all that it would have earned, so they get a fifth of the budget.
  if (brief_.policy == Policy::kLongtail) {
    rule_.random_share = std::min(kRandomShare, brief_.budget_share / 5);
  }
  if (brief_.policy == Policy::kMoob) rule_.pool = kPaperPool;
  selection_ = longtail::Select(offers_, query.count, rule_, random);
}

void Choice::RationNewItems(const Selection& greedy) {
  std::vector<Candidates::NewItem> extra = candidates_.new_items;
  std::erase_if(extra, [&](const Candidates::NewItem& item) {
    return std::ranges::contains(greedy.picks, item.place, &Selection::Pick::offer);
  });
  // One that no list has had comes first, and is sure of a slot.
  const auto is_debut = [&](uint32_t c) { return offers_[c].shown == 0; };
  std::ranges::sort(extra, std::greater{}, [&](const Candidates::NewItem& item) {
    const Offer& offer = offers_[item.place];
    return std::tuple(item.suits, is_debut(item.place), offer.bound - (rule_.price * offer.rank));
  });
  for (const auto [order, item] : std::views::enumerate(extra)) {
    if (!item.suits || std::cmp_greater_equal(order, candidates_.new_slots)) {
      offers_[item.place].bound = std::numeric_limits<float>::lowest() / 2;
    } else if (order == 0 && is_debut(item.place)) {
      rule_.guest = item.place;
    }
  }
}

float Choice::Weigh(size_t c, float reward) const {
  return reward < 0 ? reward / candidates_.Weight(c) : reward * candidates_.Weight(c);
}

Decision Choice::Record(const Catalog& catalog) const {
  for (const Selection::Pick& pick : selection_.picks) {
    const ItemIndex item = candidates_.items[pick.offer];
    if (Raw(item) < Candidates::kUnknown) __builtin_prefetch(&catalog[item]);
  }
  Decision decision{
      .id = brief_.query.recommendation_id,
      .visitor = brief_.logged,
      .scenario = brief_.query.scenario,
      .policy = brief_.policy,
      .context = brief_.context,
      .new_item_ids = {candidates_.unknown_ids.begin(), candidates_.unknown_ids.end()},
      .context_effect = context_effect_,
      .greedy_reward = greedy_reward_,
      .served_reward = ExpectedReward(selection_),
      .variant = brief_.variant,
      .cluster = brief_.cluster,
      .counts_on_impression = brief_.counts_on_impression,
      .logs_in = brief_.logs_in};
  for (const auto& [id, attributes] :
       std::views::zip(brief_.query.candidate_ids, brief_.query.candidate_attributes)) {
    if (!attributes.empty()) decision.candidates.push_back({id, attributes});
  }
  decision.shortlist.reserve(selection_.shortlist.size());
  for (const uint32_t c : selection_.shortlist) {
    if (Raw(candidates_.items[c]) < Candidates::kUnknown) {
      decision.shortlist.push_back(candidates_.items[c]);
    }
  }
  decision.slots.reserve(selection_.picks.size());
  for (const Selection::Pick& pick : selection_.picks) {
    const ItemIndex item = candidates_.items[pick.offer];
    const Bandit::Outlook& outlook = outlooks_[pick.offer];
    const auto traits = candidates_.traits[pick.offer];
    const Showing showing{item,
                          ranking_.log_shares[pick.offer],
                          outlook.shared * curve_.PositionEffect(decision.slots.size()),
                          outlook.factor,
                          outlook.trait_factor,
                          {traits.begin(), traits.end()},
                          ranking_.personal.empty() ? 0 : ranking_.personal[pick.offer]};
    decision.slots.push_back({Raw(item) < Candidates::kUnknown
                                  ? catalog[item].item.id
                                  : decision.new_item_ids[Raw(item) - Candidates::kUnknown],
                              Weigh(pick.offer, outlook.mean), pick.propensity, showing});
    if (brief_.query.explain) decision.explanations.push_back(Explain(pick));
  }
  return decision;
}

float Choice::ExpectedReward(const Selection& selection) const {
  float reward = 0;
  for (size_t position = 0; position < selection.picks.size(); ++position) {
    const uint32_t c = selection.picks[position].offer;
    reward += Weigh(c, outlooks_[c].mean) * curve_.PositionEffect(position);
  }
  return reward;
}

Explanation Choice::Explain(const Selection::Pick& pick) const {
  const uint32_t c = pick.offer;
  const Bandit::Outlook& outlook = outlooks_[c];
  return {.source = candidates_.sources[c],
          .blend_share = std::exp(ranking_.log_shares[c]),
          .shared_reward = outlook.shared,
          .arm_correction = outlook.mean - outlook.shared,
          .boost = Weigh(c, outlook.mean) - outlook.mean,
          .exploration = Weigh(c, outlook.bound) - Weigh(c, outlook.mean),
          .exposure_price = rule_.price * offers_[c].rank,
          .random = pick.propensity < 0.5F};
}

}  // namespace longtail
