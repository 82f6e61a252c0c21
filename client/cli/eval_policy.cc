#include <nlohmann/json.hpp>

#include "client/cli/study.h"
#include "client/formats/decision_log.h"

namespace longtail {
namespace {

// Each replay takes the log a stretch at a time, so that the log need not fit in memory.
absl::Status ReplayAll(const PolicyFlags& flags, std::vector<Replay>& replays) {
  constexpr size_t kStretch = 4096;
  ASSIGN_OR_RETURN(const auto log, DecisionLog::Open(flags.file, flags.scenario));
  Progress progress("replaying");
  for (bool more = true; more;) {
    std::vector<LoggedRound> rounds;
    while (more && rounds.size() < kStretch) {
      LoggedRound round;
      ASSIGN_OR_RETURN(more, log->Next(round));
      if (more) rounds.push_back(std::move(round));
    }
    RETURN_IF_ERROR(RunJobs(flags.study, replays.size(), [&](size_t job) {
      for (const LoggedRound& round : rounds) RETURN_IF_ERROR(replays[job].Add(round));
      return absl::OkStatus();
    }));
    progress.Update(log->Progress());
  }
  return replays[0].Value().rounds > 0
             ? absl::OkStatus()
             : Invalid("has no decisions", flags.scenario.empty() ? "" : " of that scenario");
}

Json Describe(const PolicyValue& value) {
  const auto [verdict, reason] = value.Verdict();
  Json json = {{"verdict", verdict},
               {"reason", reason},
               {"matches", value.matches},
               {"effective_sample_size", value.effective_rounds},
               {"effective_rewards", value.effective_rewards},
               {"mean_weight", value.mean_weight}};
  PutInterval(json, "replay", value.replay);
  PutInterval(json, "ips", value.ips);
  PutInterval(json, "snips", value.snips);
  PutInterval(json, "doubly_robust", value.doubly_robust);
  PutInterval(json, "gain", value.gain);
  return json;
}

}  // namespace

absl::Status EvalPolicy(const Common& common, const PolicyFlags& flags) {
  const StudyFlags& study = flags.study;
  ASSIGN_OR_RETURN(auto entrants,
                   ListEntrants(study, {std::from_range, kUsualPolicies},
                                [](Spec& spec) { return MakePlayer(spec, 0).status(); }));
  std::vector<Replay> replays;
  for (Entrant& entrant : entrants) {
    ASSIGN_OR_RETURN(auto player, MakePlayer(entrant.spec, study.seed));
    replays.emplace_back(std::move(player), flags.learn_from_all);
  }
  RETURN_IF_ERROR(Within(flags.file.path, ReplayAll(flags, replays)));

  const PolicyValue first = replays[0].Value();
  Json json = {{"rounds", first.rounds}};
  PutInterval(json, "logged", first.logged);
  Grid estimates{"Reward for each slot",
                 {{"policy", "replay", "IPS", "self-normalised IPS", "doubly robust"}}};
  Grid verdicts{"Against the logging policy",
                {{"policy", "gain", "matches", "effective sample size", "verdict"}}};
  Chart chart{.title = "Doubly robust estimates",
              .y_label = "reward",
              .series = {{"as logged", {{0, first.logged}}}},
              .bars = true};
  for (size_t e = 0; e < entrants.size(); ++e) {
    const std::string name = entrants[e].spec.text();
    const PolicyValue value = replays[e].Value();
    const auto [verdict, reason] = value.Verdict();
    json["policies"][name] = Describe(value);
    estimates.rows.push_back(
        {name, Show(value.replay), Show(value.ips), Show(value.snips), Show(value.doubly_robust)});
    verdicts.rows.push_back({name, Show(value.gain), absl::StrCat(value.matches),
                             Show(value.effective_rounds), absl::StrCat(verdict, ": ", reason)});
    chart.series.push_back({name, {{0, value.doubly_robust}}});
  }
  Report report{
      absl::StrCat("Policies on ", first.rounds, " logged decisions"),
      {"The logging policy earned " + Show(first.logged) + ". Intervals are 95%.",
       "Replay is unbiased only if the log chose uniformly at random."},
      {estimates, verdicts},
      SweepCharts(entrants, "reward", [&](size_t e) { return replays[e].Value().doubly_robust; })};
  report.charts.insert(report.charts.begin(), chart);
  return Publish(common, study, report, json);
}

}  // namespace longtail
