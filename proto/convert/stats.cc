#include "proto/convert/stats.h"

#include "core/engine/advice.h"
#include "proto/convert/settings.h"

namespace longtail {
namespace {

int64_t Signed(uint64_t count) { return static_cast<int64_t>(count); }

void WriteVariant(const Cohort& cohort, const Cohort& control, const ItemSet& members,
                  v1::VariantStats& stats) {
  using Cluster = Cohort::Cluster;
  stats.set_decisions(static_cast<int64_t>(cohort.Total(&Cluster::lists)));
  stats.set_impressions(static_cast<int64_t>(cohort.Total(&Cluster::impressions)));
  stats.set_click_rate(cohort.RateOf(&Cluster::clicks, &Cluster::impressions).value);
  stats.set_goal_rate(cohort.RateOf(&Cluster::goals, &Cluster::impressions).value);
  stats.set_revenue(cohort.Total(&Cluster::revenue));
  stats.set_gini(cohort.exposure.GiniAmong(members));
  const auto compare = [&](Cohort::Count above, Cohort::Count below,
                           v1::VariantStats::Lift* (v1::VariantStats::*field)()) {
    const auto lift = LiftOver(cohort.RateOf(above, below), control.RateOf(above, below));
    if (!lift || &cohort == &control) return;
    v1::VariantStats::Lift& out = *(stats.*field)();
    out.set_value(lift->value);
    out.set_low(lift->low);
    out.set_high(lift->high);
  };
  compare(&Cluster::clicks, &Cluster::impressions, &v1::VariantStats::mutable_click_lift);
  compare(&Cluster::goals, &Cluster::impressions, &v1::VariantStats::mutable_goal_lift);
  compare(&Cluster::revenue, &Cluster::lists, &v1::VariantStats::mutable_revenue_lift);
}

void WriteScenario(const Scenario& scenario, const ItemSet& members, v1::ScenarioStats& stats) {
  for (size_t v = 0; v < scenario.cohorts.size(); ++v) {
    v1::VariantStats& variant = *stats.add_variants();
    variant.set_name((*scenario.settings.variants)[v].name);
    WriteVariant(scenario.cohorts[v], scenario.cohorts[0], members, variant);
  }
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
  const std::vector<double> lorenz = tenant.exposure.Read()->Lorenz(50);
  stats.mutable_lorenz()->Assign(lorenz.begin(), lorenz.end());
  for (std::string& text : Advise(tenant)) stats.add_advice(std::move(text));
  stats.set_unmatched_rewards(
      Signed(counters.unmatched_rewards + tenant.waiting.Read()->named.by_serial().size()));
  stats.set_untrained_events(Signed(counters.actions - model->learned_actions));
  stats.set_goal(std::string(Name(model->sources.goal)));
  stats.set_unlisted_items(std::string(
      Name(tenant.catalog.Read()->hides_unlisted() ? Unlisted::kHide : Unlisted::kShow)));
  stats.set_people_repeat(model->sources.trends->people_repeat());
  const PerBehavior<bool> used = UsedBehaviors(*tenant.histories.Read());
  for (size_t b = 0; b < kBehaviors; ++b) {
    if (used[b]) {
      (*stats.mutable_behavior_weights())[std::string(kBehaviorNames[b])] =
          model->sources.confidence.weights[b];
    }
  }
  const ItemSet members = tenant.exposure.Read()->member_set();
  for (const auto& [name, scenario] : tenant.scenarios.List()) {
    v1::ScenarioStats& row = *stats.add_scenarios();
    row.set_scenario(name);
    WriteScenario(*scenario->Read(), members, row);
    stats.set_impressions(stats.impressions() + row.impressions());
    stats.set_rewarded_impressions(stats.rewarded_impressions() + row.rewarded_impressions());
  }
}

}  // namespace longtail
