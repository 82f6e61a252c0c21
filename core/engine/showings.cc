#include "core/engine/showings.h"

#include <algorithm>

#include "core/base/hash.h"
#include "core/history/goal.h"

namespace longtail {
namespace {

// The place of the decision's variant, if its experiment is still the one that is running.
std::optional<size_t> VariantOf(const Scenario& scenario, const KeptDecision& kept) {
  if (scenario.cohorts.empty() || kept.round.time < scenario.experiment_start) return std::nullopt;
  const std::vector<Variant>& variants = *scenario.settings.variants;
  const auto found = std::ranges::find(variants, kept.decision.variant, &Variant::name);
  return found == variants.end() ? std::nullopt : std::optional<size_t>(found - variants.begin());
}

// `round` is all of the decision's list, or one slot of it.
void CountShowings(Tenant& tenant, Scenario& scenario, const KeptDecision& kept, Round& round) {
  scenario.impressions += round.list.size();
  if (const auto variant = VariantOf(scenario, kept)) {
    Cohort& cohort = scenario.cohorts[*variant];
    cohort.clusters[kept.decision.cluster].impressions += static_cast<double>(round.list.size());
    for (const Showing& showing : round.list) cohort.exposure.Show(showing.item);
  }
  if (scenario.settings.rest_after.value_or(0) > 0 && !kept.decision.visitor.Key().empty()) {
    const uint64_t visitor = StableHash(kept.decision.visitor.Key());
    for (const Showing& showing : round.list) {
      scenario.fatigue.Show(visitor, showing.item, round.time, scenario.settings.RestFor());
    }
  }
  if (!kept.teaches) return;
  scenario.bandit.Show(round);
  const auto exposure = tenant.exposure.Write();
  for (const Showing& showing : round.list) exposure->Show(showing.item);
}

// One slot as a round of its own, dated by the event that first showed it to have been seen.
Round SlotRound(const Round& whole, const KeptDecision::Credit& first) {
  return {.serial = first.serial,
          .time = whole.time,
          .x = whole.x,
          .context_effect = whole.context_effect,
          .list = {whole.list[first.position]},
          .first_position = first.position,
          .held = first.held};
}

double Revenue(const Event& event) {
  if (event.behavior == Behavior::kReturn) return -std::abs(event.value);
  return event.behavior == Behavior::kPurchase ? event.value : 0;
}

float Aggregate(Aggregation aggregation, std::optional<float> earned, float reward) {
  if (!earned) return reward;
  if (aggregation == Aggregation::kSum) return *earned + reward;
  return aggregation == Aggregation::kFirst ? *earned : std::max(*earned, reward);
}

}  // namespace

void LearnDecision(Tenant& tenant, Scenario& scenario, KeptDecision& kept) {
  const Decision& decision = kept.decision;
  const std::optional<size_t> variant = VariantOf(scenario, kept);
  ++scenario.decisions;
  if (variant) ++scenario.cohorts[*variant].clusters[decision.cluster].lists;
  const std::string visitor = decision.visitor.Key();
  const uint64_t visitor_hash = visitor.empty() ? 0 : StableHash(visitor);
  kept.teaches = visitor.empty() || scenario.fair_share.Admit(visitor_hash);
  if (kept.teaches) {
    scenario.bandit.features.Learn(decision.context, visitor_hash);
    kept.round.x = scenario.bandit.features.Encode(decision.context);
  }
  if (kept.teaches && decision.policy == Policy::kLongtail) {
    const double usual = scenario.settings.Budget();
    const double share =
        variant ? (*scenario.settings.variants)[*variant].budget.value_or(usual) : usual;
    (variant ? scenario.cohorts[*variant].budget : scenario.budget)
        .Spend(share, decision.greedy_reward, decision.served_reward);
  }
  if (!decision.counts_on_impression) CountShowings(tenant, scenario, kept, kept.round);
}

bool CreditShowing(Tenant& tenant, Scenario& scenario, KeptDecision& kept, uint32_t position,
                   const Event& event, const LogPoint& at) {
  constexpr size_t kMostCredits = 100;  // For a slot, which bounds a decision's size.
  const Behavior behavior = event.behavior.value_or(Behavior::kImpression);
  const Behavior goal = tenant.settings.Read()->goal.value_or(Goal(*tenant.histories.Read()));
  const KeptDecision::Earnings before = kept.EarningsBefore(position, at.serial);
  if (before.credits == kMostCredits) return false;
  const auto reward = static_cast<float>(event.reward.value_or(
      RewardOf(behavior, event.custom_behavior, scenario.settings, *tenant.settings.Read())));
  // An impression is no reward of zero, but a stated zero is.
  const bool is_reward = event.reward || reward != 0;
  KeptDecision::Credit credit{
      .position = position,
      .total = is_reward
                   ? Aggregate(scenario.settings.reward_aggregation.value_or(Aggregation::kMax),
                               before.total, reward)
                   : before.total,
      .serial = at.serial,
      .reached = Reaches(behavior, goal)};
  const float total = credit.total.value_or(0);
  const float gain = total - before.total.value_or(0);

  const bool by_slot = kept.decision.counts_on_impression;
  Round slot = by_slot ? SlotRound(kept.round, before.first.value_or(credit)) : Round{};
  if (by_slot && !before.first) {
    CountShowings(tenant, scenario, kept, slot);
    credit.held = slot.held;
  }
  if (kept.teaches && is_reward) {
    scenario.bandit.Reward(by_slot ? slot : kept.round, position, gain, total, at.time);
  }
  if (reward > 0) {
    scenario.fatigue.Answer(StableHash(kept.decision.visitor.Key()),
                            kept.round.list[position].item);
  }

  const bool first_reward = total > 0 && !before.rewarded;
  const bool first_goal = credit.reached && !before.reached;
  scenario.rewarded_impressions += first_reward ? 1 : 0;
  scenario.reward += gain;
  if (const auto variant = VariantOf(scenario, kept)) {
    Cohort::Cluster& cluster = scenario.cohorts[*variant].clusters[kept.decision.cluster];
    cluster.clicks += first_reward ? 1 : 0;
    cluster.goals += first_goal ? 1 : 0;
    cluster.revenue += Revenue(event);
  }

  if (credit.total == before.total && !first_goal && (before.first || !by_slot)) return false;
  if (!std::ranges::contains(kept.credits, at.serial, &KeptDecision::Credit::serial)) {
    kept.credits.push_back(credit);
  }
  return true;
}

}  // namespace longtail
