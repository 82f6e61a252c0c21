#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/container/flat_hash_set.h"
#include "client/cli/read_all.h"
#include "client/cli/remote.h"
#include "client/cli/study.h"
#include "core/base/random.h"

namespace longtail {

absl::Status RunBench(const Common& common, const BenchFlags& flags) {
  using Clock = std::chrono::steady_clock;
  absl::flat_hash_set<std::string> distinct;
  RETURN_IF_ERROR(
      ReadEvents(flags.file, [&](const Event& event) { distinct.insert(event.visitor.user_id); }));
  const std::vector<std::string> users(distinct.begin(), distinct.end());

  const Client client = Connect(common);
  std::vector<std::vector<double>> latencies(flags.callers);
  Progress progress("calling");
  const Clock::time_point start = Clock::now();
  const auto seconds_since = [](Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  };
  RETURN_IF_ERROR(RunJobs({.threads = flags.callers}, flags.callers, [&](size_t caller) {
    Random random(caller);
    v1::RecommendRequest request;
    request.set_scenario("bench");
    while (seconds_since(start) < flags.seconds) {
      request.set_user_id(users[random.Below(users.size())]);
      const Clock::time_point sent = Clock::now();
      RETURN_IF_ERROR(client.Recommend(request).status());
      latencies[caller].push_back(1000 * seconds_since(sent));
      if (caller == 0) progress.Update(seconds_since(start) / flags.seconds);
    }
    return absl::OkStatus();
  }));
  progress.Clear();

  std::vector<double> all;
  for (const auto& own : latencies) all.insert(all.end(), own.begin(), own.end());
  if (all.empty()) return Invalid("--seconds is too short for a call");
  std::ranges::sort(all);
  const auto quantile = [&](double share) {
    return all[static_cast<size_t>(share * static_cast<double>(all.size() - 1))];
  };
  const Json json = {{"calls", all.size()},
                     {"calls_per_second", static_cast<double>(all.size()) / flags.seconds},
                     {"p50_ms", quantile(0.5)},
                     {"p99_ms", quantile(0.99)}};
  Grid grid;
  for (const auto& [name, value] : json.items()) {
    grid.rows.push_back({name, Show(value.get<double>())});
  }
  std::cout << (common.json ? Dump(json) : ToText(grid));
  return absl::OkStatus();
}

}  // namespace longtail
