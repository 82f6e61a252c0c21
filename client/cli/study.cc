#include "client/cli/study.h"

#include <algorithm>
#include <atomic>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/cores.h"

namespace longtail {
namespace {

// Returns whether any entrant has the parameter.
bool Vary(const std::string& key, const std::vector<std::string>& values,
          std::vector<Entrant>& entrants) {
  std::vector<Entrant> swept;
  bool any = false;
  for (const Entrant& entrant : entrants) {
    if (!entrant.spec.WasRead(key)) {
      swept.push_back(entrant);
      continue;
    }
    any = true;
    for (const std::string& text : values) {
      double value = 0;
      const bool numeric = absl::SimpleAtod(text, &value);
      const Spec spec = entrant.spec.With(key, text);
      swept.push_back({spec, (numeric ? entrant.spec : spec).text(), numeric ? key : "", value});
    }
  }
  entrants = std::move(swept);
  return any;
}

}  // namespace

absl::StatusOr<std::vector<Entrant>> ListEntrants(const StudyFlags& flags,
                                                  const std::vector<std::string>& usual,
                                                  const std::function<absl::Status(Spec&)>& build) {
  std::vector<Entrant> entrants;
  for (const std::string& text : flags.specs.empty() ? usual : flags.specs) {
    ASSIGN_OR_RETURN(Spec spec, Spec::Parse(text));
    RETURN_IF_ERROR(build(spec));
    entrants.push_back({spec, spec.text()});
  }
  for (const std::string& sweep : flags.sweeps) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(sweep, absl::MaxSplits('=', 1));
    if (parts.second.empty()) return Invalid("--sweep should look like lambda=0,0.5,1");
    if (!Vary(parts.first, absl::StrSplit(parts.second, ','), entrants)) {
      return Invalid("--sweep: nothing that is compared has a parameter \"", parts.first, "\"");
    }
  }
  for (Entrant& entrant : entrants) RETURN_IF_ERROR(build(entrant.spec));
  return entrants;
}

absl::Status RunJobs(const StudyFlags& flags, size_t count,
                     const std::function<absl::Status(size_t)>& job) {
  std::vector<absl::Status> statuses(count);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) {
      // The last entrants are usually the slowest, so they start first.
      statuses[i] = job(count - 1 - i);
      if (!statuses[i].ok()) next = count;
    }
  };
  {
    std::vector<std::jthread> threads(
        std::min<size_t>(count, flags.threads > 0 ? flags.threads : UsableCores()));
    for (std::jthread& thread : threads) thread = std::jthread(work);
  }
  for (const absl::Status& status : statuses) RETURN_IF_ERROR(status);
  return absl::OkStatus();
}

std::vector<Chart> SweepCharts(const std::vector<Entrant>& entrants, const std::string& figure,
                               const std::function<Interval(size_t)>& value) {
  std::vector<Chart> charts;
  for (size_t e = 0; e < entrants.size(); ++e) {
    const Entrant& entrant = entrants[e];
    if (entrant.swept.empty()) continue;
    auto chart = std::ranges::find(charts, entrant.swept, &Chart::x_label);
    if (chart == charts.end()) {
      chart = charts.insert(chart, {figure + " by " + entrant.swept, entrant.swept, figure});
    }
    SeriesNamed(*chart, entrant.family).points.push_back({entrant.value, value(e)});
  }
  // Values that span orders of magnitude are spaced by their logarithms.
  for (Chart& chart : charts) {
    const auto [least, most] = std::ranges::minmax(chart.series[0].points, {}, &Chart::Point::x);
    if (least.x <= 0 || most.x < 100 * least.x) continue;
    chart.x_label = "log10 of " + chart.x_label;
    for (Chart::Series& series : chart.series) {
      for (Chart::Point& point : series.points) point.x = std::log10(point.x);
    }
  }
  return charts;
}

Chart::Series& SeriesNamed(Chart& chart, const std::string& name) {
  const auto found = std::ranges::find(chart.series, name, &Chart::Series::name);
  return found != chart.series.end() ? *found : chart.series.emplace_back(Chart::Series{name});
}

void PutInterval(Json& object, std::string_view name, const Interval& interval) {
  object[std::string(name)] = interval.mean;
  object["intervals"][std::string(name)] = {interval.low(), interval.high()};
}

absl::Status Publish(const Common& common, const StudyFlags& flags, const Report& report,
                     const Json& json) {
  std::cout << (common.json ? Dump(json) : ToText(report));
  if (flags.html.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto page, OpenOutput(flags.html));
  return CloseOutput(flags.html, *page << ToHtml(report));
}

}  // namespace longtail
