#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "core/sim/simulation.h"

namespace longtail {
namespace {

constexpr absl::string_view kShop = "shop:items=600:users=500";

void PrintRow(const Common& common, const std::string& who, const Checkpoint& checkpoint) {
  const auto measure = [&](Measure which) { return checkpoint.measures[which].value_or(0); };
  if (common.json) {
    std::cout << Dump({{"policy", who},
                       {"visits", checkpoint.round},
                       {"click_rate", measure(kRecentReward)},
                       {"gini", measure(kGini)},
                       {"coverage", measure(kCoverage)}});
  } else {
    std::cout << absl::StrFormat(
        "%-9s %7d %10.2f%% %6.3f %8.0f%%  %s\n", who, checkpoint.round,
        100 * measure(kRecentReward), measure(kGini), 100 * measure(kCoverage),
        std::string(static_cast<size_t>(2500 * measure(kRecentReward)), '#'));
  }
  std::cout.flush();
}

absl::Status Play(const Common& common, const std::string& policy, std::unique_ptr<Service> service,
                  SimulationOptions options) {
  ASSIGN_OR_RETURN(Spec shop, Spec::Parse(std::string(kShop)));
  ASSIGN_OR_RETURN(Spec spec, Spec::Parse(policy));
  ASSIGN_OR_RETURN(const auto player, MakePlayer(spec, options.seed, std::move(service)));
  options.end = absl::ToUnixMicros(absl::Now());
  options.watch = [&](const Checkpoint& checkpoint) { PrintRow(common, policy, checkpoint); };
  return Simulate(*MakeShop(shop, options.seed), *player, options).status();
}

}  // namespace

absl::Status RunDemo(const Common& common, uint64_t rounds) {
  Playground playground = OpenPlayground(common, "demo");
  if (!common.json) {
    std::cout << "A simulated shop: 600 items, 500 shoppers, lists of ten. First it shows what is "
                 "trending.\n"
                 "Then the server takes over, knowing nothing, and learns from each event.\n"
                 "The click rate is the expected one since the row before. A lower Gini is a "
                 "fairer exposure.\n\n"
                 "policy     visits  click rate   Gini  coverage\n";
  }
  RETURN_IF_ERROR(Play(common, "trending", nullptr, {.rounds = rounds, .checkpoints = 1}));
  RETURN_IF_ERROR(Play(common, "longtail", std::move(playground.service),
                       {.rounds = rounds, .checkpoints = 20}));
  if (!common.json) std::cout << "\nThe shop is in the tenant " << playground.tenant << ".\n";
  return absl::OkStatus();
}

}  // namespace longtail
