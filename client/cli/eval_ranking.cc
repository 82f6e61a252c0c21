#include <atomic>
#include <nlohmann/json.hpp>

#include "client/cli/read_all.h"
#include "client/cli/study.h"
#include "core/eval/ranking.h"
#include "core/history/weights.h"

namespace longtail {
namespace {

using Runs = std::span<const RankingRun>;  // Of one entrant, for each seed.

constexpr std::array<std::string_view, kSliceNames.size()> kSliceTitles = {
    "All answers", "Answers that the user had touched", "Answers that the user had not touched",
    "The same, in lists of untouched items only"};

absl::StatusOr<Split> ReadSplit(const RankingFlags& flags) {
  const bool whole = !flags.file.path.empty();
  if (whole != flags.train.empty() || whole != flags.test.empty()) {
    return Invalid("give one log to split by time, or both --train and --test");
  }
  SplitBuilder builder;
  FileOptions options = flags.file;
  if (!whole) options.path = flags.train;
  RETURN_IF_ERROR(ReadEvents(options, [&](const Event& event) { builder.Add(event, false); }));
  options.path = flags.test;
  if (!whole) {
    RETURN_IF_ERROR(ReadEvents(options, [&](const Event& event) { builder.Add(event, true); }));
  }
  if (!flags.items.empty()) {
    RETURN_IF_ERROR(ReadItems({.path = flags.items, .encoding = options.encoding},
                              [&](Item item) { builder.Describe(std::move(item)); }));
  }
  return std::move(builder).Build(
      {flags.train_share, flags.min_item_purchases, flags.min_user_purchases});
}

Interval Pooled(Runs runs, const std::function<Moments(const RankingRun&)>& figure) {
  std::vector<Moments> seeds;
  for (const RankingRun& run : runs) seeds.push_back(figure(run));
  return Pool(seeds);
}

Interval Metric(Runs runs, size_t slice, size_t metric) {
  return Pooled(runs, [&](const RankingRun& run) { return run.slices[slice][metric]; });
}

// Adds an entrant's row to each slice's grid, and returns the same figures as JSON.
Json Tabulate(const std::string& name, Runs runs, std::span<Grid> grids) {
  Json model;
  for (size_t slice = 0; slice < kSliceNames.size(); ++slice) {
    Json figures = {{"users", static_cast<uint64_t>(runs[0].slices[slice][0].count)}};
    std::vector<std::string>& row = grids[slice].rows.emplace_back(1, name);
    const auto put = [&](std::string_view figure, const Interval& value) {
      PutInterval(figures, figure, value);
      row.push_back(Show(value));
    };
    for (size_t metric = 0; metric < kListMetricNames.size(); ++metric) {
      put(kListMetricNames[metric], Metric(runs, slice, metric));
    }
    if (slice == kAllAnswers) {
      put("auc", Pooled(runs, &RankingRun::auc));
      put("coverage", Pooled(runs, [](const RankingRun& run) { return Moments{1, run.coverage}; }));
      put("gini", Pooled(runs, [](const RankingRun& run) { return Moments{1, run.gini}; }));
    }
    (slice == kAllAnswers ? model : model[std::string(kSliceNames[slice])]) = figures;
  }
  return model;
}

Grid TabulateWeights(const Histories& log, Json& json) {
  const DerivedWeights weights = DeriveWeights(log);
  Grid grid{"Behaviour weights", {{"behavior", "entropy", "order (G1)", "combined", "served"}}};
  for (size_t b = 0; b < kBehaviors; ++b) {
    if (log.totals()[b] == 0) continue;
    const std::string name(kBehaviorNames[b]);
    grid.rows.push_back({name, Show(weights.entropy[b]), Show(weights.order[b]),
                         Show(weights.combined[b]), Show(weights.served[b])});
    json[name] = {{"entropy", weights.entropy[b]},
                  {"order", weights.order[b]},
                  {"combined", weights.combined[b]},
                  {"served", weights.served[b]}};
  }
  return grid;
}

void DrawCharts(const std::vector<Entrant>& entrants, const std::function<Runs(size_t)>& runs_of,
                size_t top, Report& report) {
  for (const size_t metric : {0, 2}) {
    const std::string figure = absl::StrCat(Absl(kListMetricNames[metric]), "@", top);
    const auto value = [&](size_t e) { return Metric(runs_of(e), kAllAnswers, metric); };
    Chart bars{.title = figure + " of each model", .y_label = figure, .bars = true};
    for (size_t e = 0; e < entrants.size(); ++e) {
      bars.series.push_back({entrants[e].spec.text(), {{0, value(e)}}});
    }
    report.charts.push_back(std::move(bars));
    std::ranges::move(SweepCharts(entrants, figure, value), std::back_inserter(report.charts));
  }
}

}  // namespace

absl::Status EvalRanking(const Common& common, const RankingFlags& flags) {
  const StudyFlags& study = flags.study;
  ASSIGN_OR_RETURN(const auto entrants,
                   ListEntrants(study, {kRankerNames.begin(), kRankerNames.end()},
                                [](Spec& spec) { return MakeRanker(spec).status(); }));
  ASSIGN_OR_RETURN(const Split split, ReadSplit(flags));

  std::vector<RankingRun> runs(entrants.size() * study.seeds);
  Progress progress("evaluating");
  std::atomic<size_t> done = 0;
  RETURN_IF_ERROR(RunJobs(study, runs.size(), [&](size_t job) -> absl::Status {
    Spec spec = entrants[job / study.seeds].spec;
    progress.Update(static_cast<double>(done) / static_cast<double>(runs.size()), spec.text());
    ASSIGN_OR_RETURN(const auto ranker, MakeRanker(spec));
    runs[job] = EvaluateRanking(*ranker, split, {flags.top, flags.allow_repeats},
                                study.seed + (job % study.seeds));
    ++done;
    return absl::OkStatus();
  }));
  progress.Clear();

  const auto runs_of = [&](size_t entrant) {
    return Runs(runs).subspan(entrant * study.seeds, study.seeds);
  };
  Report report{absl::StrCat("Ranking ", split.items, " items, top ", flags.top),
                {absl::StrCat("The answers are each user's ", Absl(Name(split.goal)),
                              " events in the test part; earlier ones are ",
                              flags.allow_repeats ? "eligible again." : "left out of the lists."),
                 absl::StrCat("Intervals are 95%, over users and ", study.seeds,
                              study.seeds == 1 ? " seed." : " seeds.")}};
  for (size_t slice = 0; slice < kSliceNames.size(); ++slice) {
    Grid& grid = report.grids.emplace_back(Grid{
        absl::StrCat(Absl(kSliceTitles[slice]), " (", runs[0].slices[slice][0].count, " users)"),
        {{"model"}}});
    grid.rows[0].insert(grid.rows[0].end(), kListMetricNames.begin(), kListMetricNames.end());
    if (slice == kAllAnswers) grid.rows[0].insert(grid.rows[0].end(), {"auc", "coverage", "gini"});
  }
  Json json = {{"top", flags.top},
               {"users", split.cases.size()},
               {"items", split.items},
               {"goal", Name(split.goal)},
               {"seeds", study.seeds}};
  for (size_t e = 0; e < entrants.size(); ++e) {
    const std::string name = entrants[e].spec.text();
    json["models"][name] = Tabulate(name, runs_of(e), report.grids);
  }
  report.grids.push_back(TabulateWeights(split.train, json["behavior_weights"]));
  DrawCharts(entrants, runs_of, flags.top, report);
  return Publish(common, study, report, json);
}

}  // namespace longtail
