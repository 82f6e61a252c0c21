#include "proto/convert/stats.h"

#include "proto/convert/api.h"

namespace longtail {
namespace {

int64_t Signed(uint64_t count) { return static_cast<int64_t>(count); }

void WriteScenario(const Scenario& scenario, v1::ScenarioStats& stats) {
  Write(scenario.settings.Effective(), *stats.mutable_settings());
  stats.set_decisions(Signed(scenario.decisions));
  stats.set_impressions(Signed(scenario.impressions));
  stats.set_rewarded_impressions(Signed(scenario.rewarded_impressions));
  stats.set_reward(scenario.reward);
  stats.set_cost(scenario.budget.Cost());
  stats.set_hears_rewards(scenario.bandit.hears_rewards());
}

}  // namespace

void WriteStats(const Tenant& tenant, v1::GetStatsResponse& stats) {
  const std::shared_ptr<const Model> model = tenant.PinModel();
  const Counters counters = *tenant.counters.Read();
  stats.set_users(Signed(tenant.users.Read()->named()));
  stats.set_items(Signed(tenant.catalog.Read()->listed()));
  stats.set_events(Signed(counters.events));
  stats.set_gini(tenant.exposure.Read()->Gini());
  stats.set_coverage(tenant.exposure.Read()->Coverage());
  stats.set_unmatched_rewards(Signed(counters.unmatched_rewards));
  stats.set_untrained_events(Signed(counters.actions - model->learned_actions));
  stats.set_goal(std::string(Name(model->sources.goal)));
  stats.set_people_repeat(model->sources.trends->people_repeat());
  const PerBehavior<bool> used = UsedBehaviors(*tenant.histories.Read());
  for (size_t b = 0; b < kBehaviors; ++b) {
    if (used[b])
      (*stats.mutable_behavior_weights())[std::string(kBehaviorNames[b])] =
          model->sources.confidence.weights[b];
  }
  for (const auto& [name, scenario] : tenant.scenarios.List()) {
    v1::ScenarioStats& row = *stats.add_scenarios();
    row.set_scenario(name);
    WriteScenario(*scenario->Read(), row);
    stats.set_impressions(stats.impressions() + row.impressions());
    stats.set_rewarded_impressions(stats.rewarded_impressions() + row.rewarded_impressions());
  }
}

}  // namespace longtail
