#include "core/engine/choice.h"

#include <algorithm>
#include <cmath>

namespace longtail {
namespace {

constexpr double kRandomShare = 0.01;
constexpr size_t kShortlist = 50;

}  // namespace

void Choice::Appraise(const Bandit& bandit) {
  double exploration = Explores(brief_.policy) ? 1 : 0;
  if (brief_.policy == Policy::kLongtail) exploration = brief_.budget.Exploration();
  const Bandit::Occasion occasion = bandit.Prepare(brief_.context, exploration);
  context_effect_ = occasion.context_effect;
  curve_ = bandit.shared.curve;
  outlooks_ = bandit.Predict(std::span(candidates_.items).first(candidates_.open),
                             candidates_.traits, log_shares_, occasion);
}

void Choice::Price(const Exposure& exposure, Random& explorer) {
  offers_.resize(candidates_.open);
  if (brief_.policy == Policy::kExternal) return;  // Equal offers keep the caller's order.
  const float per_member = 1 / static_cast<float>(std::max<size_t>(1, exposure.members()));
  const double jitter = Explores(brief_.policy) ? 1e-5 : 0;
  for (size_t c = 0; c < offers_.size(); ++c) {
    const uint32_t shown = exposure.Count(candidates_.items[c]);
    const float weight = candidates_.Weight(c);
    // An item that is held back gets nothing for being rarely shown.
    const float rank = weight < 1 ? 1 : static_cast<float>(exposure.Rank(shown)) * per_member;
    offers_[c] = {
        outlooks_[c].bound * weight * static_cast<float>(1 + (jitter * explorer.Uniform())),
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
      means[c].bound = outlooks_[c].mean * candidates_.Weight(c);
    }
    greedy_reward_ = ExpectedReward(longtail::Select(means, query.count, rule_, random));
    rule_.price = static_cast<float>(brief_.budget.Price()) * greedy_reward_ /
                  static_cast<float>(query.count);
    const auto newcomer = static_cast<size_t>(
        std::ranges::find(candidates_.items, candidates_.newcomer) - candidates_.items.begin());
    if (newcomer < offers_.size() && candidates_.Weight(newcomer) >= 1) rule_.guest = newcomer;
  }
  rule_.shortlist = brief_.Offered().empty() ? std::max(kShortlist, 2 * query.count) : SIZE_MAX;
  if (!brief_.resting.empty()) {
    const size_t awake = offers_.size() - std::ranges::count(offers_, UINT32_MAX, &Offer::shown);
    rule_.shortlist = std::min(rule_.shortlist, awake - std::min(awake, query.count - 1));
  }
  if (Explores(brief_.policy)) rule_.random_share = kRandomShare;
  if (brief_.policy == Policy::kMoob) rule_.pool = kPaperPool;
  selection_ = longtail::Select(offers_, query.count, rule_, random);
}

Decision Choice::Record(const Catalog& catalog) const {
  for (const Selection::Pick& pick : selection_.picks) {
    const ItemIndex item = candidates_.items[pick.offer];
    if (Raw(item) < Candidates::kUnknown) __builtin_prefetch(&catalog[item]);
  }
  Decision decision{
      .id = brief_.query.recommendation_id,
      .visitor = brief_.visitor,
      .scenario = brief_.query.scenario,
      .policy = brief_.policy,
      .context = brief_.context,
      .new_item_ids = {candidates_.unknown_ids.begin(), candidates_.unknown_ids.end()},
      .context_effect = context_effect_,
      .greedy_reward = greedy_reward_,
      .served_reward = ExpectedReward(selection_),
      .variant = brief_.variant,
      .cluster = brief_.cluster,
      .counts_on_impression = brief_.counts_on_impression};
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
                          log_shares_[pick.offer],
                          outlook.shared * curve_.PositionEffect(decision.slots.size()),
                          outlook.factor,
                          outlook.trait_factor,
                          {traits.begin(), traits.end()}};
    decision.slots.push_back(
        {Raw(item) < Candidates::kUnknown ? catalog[item].item.id
                                          : decision.new_item_ids[Raw(item) - Candidates::kUnknown],
         outlook.mean * candidates_.Weight(pick.offer), pick.propensity, showing});
    if (brief_.query.explain) decision.explanations.push_back(Explain(pick));
  }
  return decision;
}

float Choice::ExpectedReward(const Selection& selection) const {
  float reward = 0;
  for (size_t position = 0; position < selection.picks.size(); ++position) {
    const uint32_t c = selection.picks[position].offer;
    reward += outlooks_[c].mean * candidates_.Weight(c) * curve_.PositionEffect(position);
  }
  return reward;
}

Explanation Choice::Explain(const Selection::Pick& pick) const {
  const uint32_t c = pick.offer;
  const Bandit::Outlook& outlook = outlooks_[c];
  const float weight = candidates_.Weight(c);
  return {.source = candidates_.sources[c],
          .blend_share = std::exp(log_shares_[c]),
          .shared_reward = outlook.shared,
          .arm_correction = outlook.mean - outlook.shared,
          .boost = outlook.mean * (weight - 1),
          .exploration = (outlook.bound - outlook.mean) * weight,
          .exposure_price = rule_.price * offers_[c].rank,
          .random = pick.propensity < 0.5F};
}

}  // namespace longtail
