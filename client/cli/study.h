#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/report/report.h"
#include "core/eval/spec.h"

// What the commands that compare rankers or policies have in common.
namespace longtail {

// For tables and logs, where there are contexts but no items' features.
inline constexpr std::array kUsualPolicies = {"random",        "epsilon-greedy", "thompson",
                                              "linucb",        "moob",           "priced-moob",
                                              "served-linucb", "longtail"};

// A ranker or a policy with its parameters.
struct Entrant {
  Spec spec;
  std::string family;  // The spec before any sweep.
  std::string swept;   // The parameter that a sweep set, if one did, and its value.
  double value = 0;
};

// The flags' specs, or else `usual`, each repeated for the values of any sweep over a parameter
// that it has. `build` checks a spec by making the thing that it names.
absl::StatusOr<std::vector<Entrant>> ListEntrants(const StudyFlags& flags,
                                                  const std::vector<std::string>& usual,
                                                  const std::function<absl::Status(Spec&)>& build);

// Runs jobs 0 to count − 1 on the flags' threads, and returns the first error.
absl::Status RunJobs(const StudyFlags& flags, size_t count,
                     const std::function<absl::Status(size_t)>& job);

// For each swept parameter, a chart of one figure of the entrants against it.
std::vector<Chart> SweepCharts(const std::vector<Entrant>& entrants, const std::string& figure,
                               const std::function<Interval(size_t)>& value);

// The series of that name, which is added if it is new.
Chart::Series& SeriesNamed(Chart& chart, const std::string& name);

// Sets object[name] to the mean, and object["intervals"][name] to its ends.
void PutInterval(Json& object, std::string_view name, const Interval& interval);

// Prints the report or the JSON, and writes the page if one was asked for.
absl::Status Publish(const Common& common, const StudyFlags& flags, const Report& report,
                     const Json& json);

}  // namespace longtail
