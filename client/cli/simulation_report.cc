#include "client/cli/simulation_report.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"

namespace longtail {
namespace {

constexpr std::array kCurves = {kRegret,   kRecentReward, kGini,
                                kCoverage, kTestError,    kParameterError};

std::string Spaced(size_t measure) {
  return absl::StrReplaceAll(Absl(kMeasureNames[measure]), {{"_", " "}});
}

std::optional<Interval> Across(const Careers& careers, size_t checkpoint, size_t measure) {
  Moments seeds;
  for (const auto& career : careers) {
    if (const auto& value = career[checkpoint].measures[measure]) seeds.Add(*value);
  }
  return seeds.count > 0 ? std::optional(seeds.Estimate()) : std::nullopt;
}

std::optional<Interval> Final(const Careers& careers, size_t measure) {
  return Across(careers, careers[0].size() - 1, measure);
}

Grid Tabulate(std::string title, std::span<const Measure> measures,
              const std::vector<Entrant>& entrants, const std::vector<Careers>& results) {
  Grid grid{std::move(title), {{"policy"}}};
  for (const Entrant& entrant : entrants) grid.rows.push_back({entrant.spec.text()});
  for (const Measure measure : measures) {
    if (std::ranges::none_of(
            results, [&](const Careers& careers) { return Final(careers, measure).has_value(); })) {
      continue;
    }
    grid.rows[0].push_back(Spaced(measure));
    for (size_t e = 0; e < results.size(); ++e) {
      const auto value = Final(results[e], measure);
      grid.rows[e + 1].push_back(value ? Show(*value) : "");
    }
  }
  return grid;
}

Json Describe(const Careers& careers) {
  Json json;
  for (size_t measure = 0; measure < kMeasures; ++measure) {
    if (const auto value = Final(careers, measure)) {
      PutInterval(json, kMeasureNames[measure], *value);
    }
  }
  for (size_t checkpoint = 0; checkpoint < careers[0].size(); ++checkpoint) {
    Json point = {{"round", careers[0][checkpoint].round}};
    for (const Measure measure : kCurves) {
      if (const auto value = Across(careers, checkpoint, measure)) {
        point[std::string(kMeasureNames[measure])] = value->mean;
      }
    }
    json["curve"].push_back(point);
  }
  return json;
}

Chart Curves(Measure measure, const std::vector<Entrant>& entrants,
             const std::vector<Careers>& results) {
  Chart chart{Spaced(measure) + " over time", "round", Spaced(measure)};
  for (size_t e = 0; e < results.size(); ++e) {
    for (size_t checkpoint = 0; checkpoint < results[e][0].size(); ++checkpoint) {
      const auto value = Across(results[e], checkpoint, measure);
      if (value) {
        SeriesNamed(chart, entrants[e].spec.text())
            .points.push_back(
                {static_cast<double>(results[e][0][checkpoint].round), {value->mean}});
      }
    }
  }
  return chart;
}

// The most that a family earns at no more than this Gini, on straight lines between its points.
std::optional<double> RewardAt(const Chart::Series& family, double gini) {
  std::optional<double> best;
  for (const Chart::Point& low : family.points) {
    if (low.x > gini) continue;
    best = std::max(best.value_or(0), low.y.mean);
    for (const Chart::Point& high : family.points) {
      if (high.x > gini) {
        best =
            std::max(*best, std::lerp(low.y.mean, high.y.mean, (gini - low.x) / (high.x - low.x)));
      }
    }
  }
  return best;
}

// Compares each point of the paper's rule with the priced rule's curve.
Grid AtEqualGini(const std::vector<Entrant>& entrants, const std::vector<Careers>& results,
                 const Chart& frontier, Json& json) {
  Grid grid{
      "At equal Gini",
      {{"the paper's rule", "gini", "expected reward", "priced", "expected reward", "ratio"}}};
  for (size_t e = 0; e < entrants.size(); ++e) {
    const std::string& name = entrants[e].spec.name();
    if (name != "moob" && name != "served-moob") continue;
    const double gini = Final(results[e], kGini).value_or(Interval{}).mean;
    const double reward = Final(results[e], kExpectedReward).value_or(Interval{}).mean;
    for (const Chart::Series& family : frontier.series) {
      const auto priced = family.name.starts_with(name == "moob" ? "priced-moob" : "longtail")
                              ? RewardAt(family, gini)
                              : std::nullopt;
      if (!priced || reward == 0) continue;
      grid.rows.push_back({entrants[e].spec.text(), Show(gini), Show(reward), family.name,
                           Show(*priced), Show(*priced / reward)});
      json["at_equal_gini"].push_back({{"rule", entrants[e].spec.text()},
                                       {"priced", family.name},
                                       {"gini", gini},
                                       {"ratio", *priced / reward}});
    }
  }
  return grid;
}

}  // namespace

void ReportSimulation(const std::vector<Entrant>& entrants, const std::vector<Careers>& results,
                      Report& report, Json& json) {
  constexpr std::array kOutcomes = {kReward, kExpectedReward, kRegret, kShareOfBest,
                                    kGini,   kCoverage,       kCost,   kLongestWait};
  constexpr std::array kErrors = {kTrainingError, kTestError, kParameterError};
  Chart frontier{"reward against Gini", "gini", "expected reward"};
  for (size_t e = 0; e < entrants.size(); ++e) {
    json["policies"][entrants[e].spec.text()] = Describe(results[e]);
    SeriesNamed(frontier, entrants[e].family)
        .points.push_back({Final(results[e], kGini).value_or(Interval{}).mean,
                           Final(results[e], kExpectedReward).value_or(Interval{})});
  }
  report.grids = {Tabulate("Over all rounds", kOutcomes, entrants, results),
                  Tabulate("Estimation error at the end", kErrors, entrants, results),
                  AtEqualGini(entrants, results, frontier, json)};
  std::erase_if(report.grids,
                [](const Grid& grid) { return grid.rows.size() == 1 || grid.rows[0].size() == 1; });
  report.charts = {frontier};
  for (const Measure measure : kCurves) report.charts.push_back(Curves(measure, entrants, results));
}

}  // namespace longtail
