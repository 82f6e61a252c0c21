#include "core/engine/showings.h"

#include <algorithm>

#include "core/base/hash.h"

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

}  // namespace

void LearnDecision(Tenant& tenant, Scenario& scenario, KeptDecision& kept) {
  const Decision& decision = kept.decision;
  const std::optional<size_t> variant = VariantOf(scenario, kept);
  ++scenario.decisions;
  if (variant) ++scenario.cohorts[*variant].clusters[decision.cluster].lists;
  const std::string visitor = decision.visitor.Key();
  kept.teaches = visitor.empty() || scenario.fair_share.Admit(StableHash(visitor));
  if (kept.teaches) {
    scenario.bandit.features.Learn(decision.context);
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
  const Behavior behavior = event.behavior.value_or(Behavior::kImpression);
  const Behavior goal =
      tenant.settings.Read()->goal.value_or(Goal(tenant.histories.Read()->totals()));
  const std::optional<KeptDecision::Credit> before = kept.CreditBefore(position, at.serial);
  const float earned = before ? before->reward : 0;
  const bool had_reached = before && before->reached;
  const auto reward = static_cast<float>(event.reward.value_or(
      RewardOf(behavior, event.custom_behavior, scenario.settings, *tenant.settings.Read())));
  const float gain = std::max(0.0F, reward - earned);
  KeptDecision::Credit credit{.position = position,
                              .reward = reward,
                              .serial = at.serial,
                              .reached = Reaches(behavior, goal)};

  const bool by_slot = kept.decision.counts_on_impression;
  Round slot = by_slot ? SlotRound(kept.round, before.value_or(credit)) : Round{};
  if (by_slot && !before) {
    CountShowings(tenant, scenario, kept, slot);
    credit.held = slot.held;
  }
  if (kept.teaches && (reward > 0 || event.reward)) {
    scenario.bandit.Reward(by_slot ? slot : kept.round, position, gain, reward, at.time);
  }
  if (reward > 0) {
    scenario.fatigue.Answer(StableHash(kept.decision.visitor.Key()),
                            kept.round.list[position].item);
  }
  const bool first_reward = gain > 0 && earned == 0;
  const bool first_goal = credit.reached && !had_reached;
  scenario.rewarded_impressions += first_reward ? 1 : 0;
  scenario.reward += gain;
  if (const auto variant = VariantOf(scenario, kept)) {
    Cohort::Cluster& cluster = scenario.cohorts[*variant].clusters[kept.decision.cluster];
    cluster.clicks += first_reward ? 1 : 0;
    cluster.goals += first_goal ? 1 : 0;
    cluster.revenue += Revenue(event);
  }

  if (gain == 0 && !first_goal && (before || !by_slot)) return false;
  if (!std::ranges::contains(kept.credits, at.serial, &KeptDecision::Credit::serial)) {
    kept.credits.push_back(credit);
  }
  return true;
}

}  // namespace longtail
