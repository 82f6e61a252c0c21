#include <iostream>

#include "absl/strings/str_format.h"
#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "client/report/report.h"
#include "core/base/status.h"

namespace longtail {
namespace {

std::string Percent(double share) { return Show(100 * share) + "%"; }

std::string ShowLift(bool known, const v1::VariantStats::Lift& lift) {
  return known ? absl::StrFormat("%+.1f%% (%+.1f to %+.1f)", 100 * lift.value(), 100 * lift.low(),
                                 100 * lift.high())
               : "-";
}

Grid ScenarioGrid(const v1::GetStatsResponse& stats) {
  Grid grid{.rows = {{"scenario", "lists", "impressions", "rewarded", "reward", "budget", "cost",
                      "hears rewards"}}};
  for (const v1::ScenarioStats& row : stats.scenarios()) {
    grid.rows.push_back({row.scenario(), absl::StrCat(row.decisions()),
                         absl::StrCat(row.impressions()), absl::StrCat(row.rewarded_impressions()),
                         Show(row.reward()), Percent(row.settings().budget()), Percent(row.cost()),
                         row.hears_rewards() ? "yes" : "no"});
  }
  return grid;
}

Grid ExperimentGrid(const v1::ScenarioStats& scenario) {
  Grid grid{"experiment in " + scenario.scenario() +
                ": lifts are over the first variant, with 95% intervals once there is enough data",
            {{"variant", "lists", "click rate", "goal rate", "revenue", "gini", "click lift",
              "goal lift", "revenue lift"}}};
  for (const v1::VariantStats& row : scenario.variants()) {
    grid.rows.push_back({row.name(), absl::StrCat(row.decisions()), Percent(row.click_rate()),
                         Percent(row.goal_rate()), absl::StrFormat("%.2f", row.revenue()),
                         Show(row.gini()), ShowLift(row.has_click_lift(), row.click_lift()),
                         ShowLift(row.has_goal_lift(), row.goal_lift()),
                         ShowLift(row.has_revenue_lift(), row.revenue_lift())});
  }
  return grid;
}

}  // namespace

absl::Status RunStats(const Common& common) {
  ASSIGN_OR_RETURN(const v1::GetStatsResponse stats, Connect(common).GetStats());
  std::string text =
      ToText(Grid{.rows = {{"users", absl::StrCat(stats.users())},
                           {"items", absl::StrCat(stats.items())},
                           {"events", absl::StrCat(stats.events())},
                           {"impressions", absl::StrCat(stats.impressions())},
                           {"rewarded impressions", absl::StrCat(stats.rewarded_impressions())},
                           {"gini", Show(stats.gini())},
                           {"coverage", Percent(stats.coverage())},
                           {"goal", stats.goal()},
                           {"unlisted items", stats.unlisted_items()},
                           {"people repeat", stats.people_repeat() ? "yes" : "no"},
                           {"untrained events", absl::StrCat(stats.untrained_events())},
                           {"unmatched rewards", absl::StrCat(stats.unmatched_rewards())},
                           {"dropped decisions", absl::StrCat(stats.dropped_decisions())}}});
  if (!stats.scenarios().empty()) absl::StrAppend(&text, "\n", ToText(ScenarioGrid(stats)));
  for (const v1::ScenarioStats& scenario : stats.scenarios()) {
    if (!scenario.variants().empty()) {
      absl::StrAppend(&text, "\n", ToText(ExperimentGrid(scenario)));
    }
  }
  for (const std::string& advice : stats.advice()) {
    absl::StrAppend(&text, "\n", Printable(advice), "\n");
  }
  return Print(common, stats, text);
}

absl::Status RunHealth(const Common& common) {
  const Client client = Connect(common);
  RETURN_IF_ERROR(client.CheckHealth());
  const bool writable = client.CheckHealth("writes").ok();
  std::cout << (common.json ? Dump({{"ready", true}, {"writable", writable}})
                : writable  ? "ready\n"
                            : "ready for lists, but its log is stuck\n");
  return absl::OkStatus();
}

}  // namespace longtail
