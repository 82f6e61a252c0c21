
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_set.h"
#include "client/cli/load.h"
#include "client/cli/playground.h"
#include "client/cli/read_all.h"
#include "client/cli/remote.h"
#include "client/cli/study.h"
#include "core/base/random.h"

namespace longtail {
namespace {

absl::StatusOr<std::vector<std::string>> BenchUsers(const Client& client, const FileOptions& file) {
  constexpr size_t kEnough = 1'000'000;
  absl::flat_hash_set<std::string> users;
  if (!file.path.empty()) {
    RETURN_IF_ERROR(
        ReadEvents(file, [&](const Event& event) { users.insert(event.visitor.user_id); }));
  }
  for (v1::ListUsersRequest request; file.path.empty() && users.size() < kEnough;) {
    ASSIGN_OR_RETURN(const v1::ListUsersResponse page, client.ListUsers(request));
    for (const v1::User& user : page.users()) users.insert(user.user_id());
    if (page.next_page_token().empty()) break;
    request.set_page_token(page.next_page_token());
  }
  if (users.empty()) users.insert("");
  return std::vector(users.begin(), users.end());
}

// As many users as items, with 20 events each, mostly in one of 100 aisles with a long tail.
absl::Status StockShop(const Client& client, uint32_t items) {
  constexpr uint32_t kAisles = 100;
  constexpr uint32_t kEventsEach = 20;
  Random random(1);
  Progress progress("making up a shop");
  v1::FeedbackRequest request;
  for (uint32_t user = 0; user < items; ++user) {
    for (uint32_t n = 0; n < kEventsEach; ++n) {
      const uint32_t aisle = random.Chance(0.8) ? user % kAisles : random.Below(kAisles);
      const auto rank = static_cast<uint32_t>(std::pow(random.Uniform(), 3) * items / kAisles);
      v1::Event& event = *request.add_events();
      event.set_user_id(absl::StrCat("user-", user));
      event.set_item_id(absl::StrCat("item-", n == 0 ? user : (rank * kAisles) + aisle));
      event.set_behavior(random.Chance(0.1) ? "purchase" : "view");
    }
    if (request.events_size() < 5000 && user + 1 < items) continue;
    RETURN_IF_ERROR(client.Feedback(std::exchange(request, {})).status());
    progress.Update(static_cast<double>(user) / items);
  }
  return client.Train().status();
}

void ReportLoad(const Common& common, const BenchFlags& flags, const LoadResult& result) {
  const auto describe = [&](const Latencies& latencies) -> Json {
    return {{"calls", latencies.count()},
            {"calls_per_second", static_cast<double>(latencies.count()) / result.seconds},
            {"p50_ms", latencies.QuantileMs(0.5)},
            {"p90_ms", latencies.QuantileMs(0.9)},
            {"p99_ms", latencies.QuantileMs(0.99)},
            {"p999_ms", latencies.QuantileMs(0.999)},
            {"max_ms", latencies.QuantileMs(1)}};
  };
  const Json recommend = describe(result.recommend);
  Json json = recommend;
  json["feedback"] = describe(result.feedback);
  json["events_per_second"] = json["feedback"]["calls_per_second"].get<double>() * flags.batch;
  json["failures"] = result.failures;
  if (common.json) {
    std::cout << Dump(json);
    return;
  }
  Grid grid{.rows = {{"", "Recommend", "Feedback"}}};
  for (const auto& [name, value] : recommend.items()) {
    const auto show = [](const Json& cell) {
      return cell.is_number_integer() ? cell.dump() : Show(cell.get<double>());
    };
    grid.rows.push_back({name, show(value), show(json["feedback"][name])});
  }
  std::cout << ToText(grid);
  for (const auto& [code, count] : result.failures) {
    std::cout << count << " failed: " << code << "\n";
  }
}

}  // namespace

absl::Status RunBench(const Common& common, const BenchFlags& given) {
  v1::RecommendRequest request;
  RETURN_IF_ERROR(ParseRequest(given.request, request));
  if (request.scenario().empty()) request.set_scenario("bench");
  ClientOptions options = OptionsOf(common);
  bool made_up = false;
  if (given.file.path.empty()) {
    ASSIGN_OR_RETURN(const v1::GetStatsResponse stats, Client(options).GetStats());
    made_up = stats.items() == 0;
  }
  if (made_up) options.tenant = ScratchTenant("bench");
  const Client client(options);
  const absl::Cleanup delete_shop = [&] {
    if (made_up) client.DeleteTenant({}).IgnoreError();
  };
  if (made_up) RETURN_IF_ERROR(StockShop(client, given.items));
  ASSIGN_OR_RETURN(const std::vector<std::string> users, BenchUsers(client, given.file));

  BenchFlags flags = given;
  flags.feedback = given.feedback.value_or(made_up ? 0.1 : 0);
  request.set_tenant(options.tenant);
  ASSIGN_OR_RETURN(const LoadResult result, RunLoad(options, flags, request, users));
  ReportLoad(common, flags, result);
  return absl::OkStatus();
}

}  // namespace longtail
