// The commands that make one call each.

#include <future>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "client/formats/catalog_file.h"
#include "client/report/report.h"
#include "core/base/status.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

absl::Status Print(const Common& common, const google::protobuf::Message& response,
                   const std::string& text) {
  std::cout << (common.json ? Dump(ToJson(response)) : text);
  return absl::OkStatus();
}

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

// Titles, for those of the items that have one.
std::map<std::string, std::string> Titles(const Client& client, const v1::RecommendResponse& list) {
  v1::GetItemsRequest request;
  for (const v1::RecommendedItem& item : list.items()) request.add_item_ids(item.item_id());
  const v1::GetItemsResponse described = client.GetItems(request).value_or(v1::GetItemsResponse());
  std::map<std::string, std::string> titles;
  for (const v1::Item& item : described.items()) {
    for (const auto& [name, value] : item.attributes().fields()) {
      if (Squeeze(name) == "title") titles[item.item_id()] = value.string_value();
    }
  }
  return titles;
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

}  // namespace

absl::Status RunRecommend(const Common& common, const RecommendFlags& flags) {
  v1::RecommendRequest request;
  request.set_user_id(flags.user);
  request.set_session_id(flags.session);
  request.set_count(flags.count);
  request.set_scenario(flags.scenario);
  request.set_policy(flags.policy);
  request.mutable_candidate_ids()->Assign(flags.candidates.begin(), flags.candidates.end());
  request.mutable_exclude_ids()->Assign(flags.exclude.begin(), flags.exclude.end());
  if (flags.allow_repeats) request.set_allow_repeats(*flags.allow_repeats);
  request.set_dry_run(flags.dry_run);
  Numbers numbers(",");
  for (const auto& [name, value] : flags.context)
    (*request.mutable_context()->mutable_fields())[name] = CellValue(value, numbers);

  const Client client = Connect(common);
  ASSIGN_OR_RETURN(const v1::RecommendResponse list, client.Recommend(std::move(request)));
  if (list.items().empty() || common.json) return Print(common, list, "No item is eligible.\n");
  auto titles = Titles(client, list);
  Grid grid{"recommendation " + list.recommendation_id(),
            {{"item", "score", "propensity", titles.empty() ? "" : "title"}}};
  for (const v1::RecommendedItem& item : list.items()) {
    grid.rows.push_back(
        {item.item_id(), Show(item.score()), Show(item.propensity()), titles[item.item_id()]});
  }
  return Print(common, list, ToText(grid));
}

absl::Status RunFeedback(const Common& common, const FeedbackFlags& flags) {
  v1::FeedbackRequest request;
  v1::Event& event = *request.add_events();
  event.set_user_id(flags.user);
  event.set_item_id(flags.item);
  event.set_behavior(flags.behavior);
  event.set_session_id(flags.session);
  event.set_event_id(flags.event_id);
  event.set_recommendation_id(flags.recommendation_id);
  event.set_value(flags.value);
  if (flags.reward) event.set_reward(*flags.reward);
  if (!flags.time.empty()) {
    ASSIGN_OR_RETURN(const Micros time, Times().Read(flags.time));
    WriteTime(time, *event.mutable_time());
  }
  ASSIGN_OR_RETURN(const v1::FeedbackResponse response,
                   Connect(common).Feedback(std::move(request)));
  if (response.rejected().empty())
    return Print(common, response, response.duplicates() > 0 ? "duplicate\n" : "accepted\n");
  RETURN_IF_ERROR(Print(common, response, ""));
  return Invalid(response.rejected(0).reason());
}

absl::Status RunScenario(const Common& common, const ScenarioFlags& flags) {
  v1::UpdateScenarioRequest request;
  request.set_scenario(flags.name);
  v1::ScenarioSettings& settings = *request.mutable_settings();
  settings.set_policy(flags.policy);
  if (flags.budget) settings.set_budget(*flags.budget);
  if (flags.attribution_window)
    settings.mutable_attribution_window()->set_seconds(*flags.attribution_window);
  ASSIGN_OR_RETURN(const auto response, Connect(common).UpdateScenario(std::move(request)));
  const Json applied = ToJson(response.settings());
  Grid grid;
  for (const auto& [name, value] : applied.items())
    grid.rows.push_back({name, value.is_string() ? value.get<std::string>() : value.dump()});
  return Print(common, response, ToText(grid));
}

absl::Status RunStats(const Common& common) {
  ASSIGN_OR_RETURN(const v1::GetStatsResponse stats, Connect(common).GetStats());
  const Grid totals{.rows = {{"users", absl::StrCat(stats.users())},
                             {"items", absl::StrCat(stats.items())},
                             {"events", absl::StrCat(stats.events())},
                             {"impressions", absl::StrCat(stats.impressions())},
                             {"rewarded impressions", absl::StrCat(stats.rewarded_impressions())},
                             {"gini", Show(stats.gini())},
                             {"coverage", Percent(stats.coverage())},
                             {"goal", stats.goal()},
                             {"people repeat", stats.people_repeat() ? "yes" : "no"},
                             {"untrained events", absl::StrCat(stats.untrained_events())},
                             {"unmatched rewards", absl::StrCat(stats.unmatched_rewards())},
                             {"dropped decisions", absl::StrCat(stats.dropped_decisions())}}};
  return Print(
      common, stats,
      ToText(totals) + (stats.scenarios().empty() ? "" : "\n" + ToText(ScenarioGrid(stats))));
}

absl::Status RunTrain(const Common& common) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return absl::StrFormat(
        "%.1f s", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  };
  auto training = std::async(std::launch::async, [&] { return Connect(common).Train(); });
  for (Progress progress("training");
       training.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready;)
    progress.Update(0, elapsed());
  ASSIGN_OR_RETURN(const v1::TrainResponse response, training.get());
  return Print(common, response, "trained in " + elapsed() + "\n");
}

}  // namespace longtail
