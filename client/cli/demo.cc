#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "core/sim/simulation.h"

namespace longtail {
namespace {

constexpr size_t kRows = 20;
constexpr size_t kRowsBefore = 4;

// A shop that moves to Longtail: it sends its events from the start, and asks for lists later.
class Migration : public Player {
 public:
  Migration(std::unique_ptr<Player> before, std::unique_ptr<Player> after, uint64_t round)
      : before_(std::move(before)), after_(std::move(after)), round_(round) {}

  absl::Status Stock(std::span<const Arrival> arrivals, std::span<const ItemIndex> departures,
                     Micros now) override {
    RETURN_IF_ERROR(before_->Stock(arrivals, departures, now));
    return after_->Stock(arrivals, departures, now);
  }

  absl::StatusOr<Plan> Propose(const Visit& visit) override { return At(visit).Propose(visit); }
  absl::Status Show(const Visit& visit, std::span<const ItemIndex> list) override {
    return At(visit).Show(visit, list);
  }
  absl::StatusOr<std::vector<ItemIndex>> Play(const Visit& visit) override {
    return At(visit).Play(visit);
  }

  absl::Status Hear(std::span<const Reaction> reactions, Micros now) override {
    RETURN_IF_ERROR(before_->Hear(reactions, now));
    std::vector<Reaction> events(reactions.begin(), reactions.end());
    for (Reaction& event : events) {
      if (event.visit->round < round_) event.reward = 0;  // The list was not the server's.
    }
    return after_->Hear(events, now);
  }

 private:
  Player& At(const Visit& visit) const { return visit.round < round_ ? *before_ : *after_; }

  std::unique_ptr<Player> before_;
  std::unique_ptr<Player> after_;
  uint64_t round_;
};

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
        std::string(static_cast<size_t>(3000 * measure(kRecentReward)), '#'));
  }
  std::cout.flush();
}

}  // namespace

absl::Status RunDemo(const Common& common, uint64_t rounds) {
  Playground playground = OpenPlayground(common, "demo");
  ASSIGN_OR_RETURN(Spec shop, Spec::Parse("shop:items=600:users=300"));
  ASSIGN_OR_RETURN(Spec trending, Spec::Parse("trending"));
  ASSIGN_OR_RETURN(Spec served, Spec::Parse("longtail"));
  ASSIGN_OR_RETURN(auto before, MakePlayer(trending, 1));
  ASSIGN_OR_RETURN(auto after, MakePlayer(served, 1, std::move(playground.service)));
  const uint64_t handover = rounds * kRowsBefore / kRows;
  Migration migration(std::move(before), std::move(after), handover);
  if (!common.json) {
    std::cout
        << "A simulated shop with 600 items, 300 shoppers and lists of ten, in the tenant "
        << playground.tenant
        << ".\nIt starts by showing what is trending, and then hands its lists to the server.\n"
           "The click rate is the expected one since the row before. A lower Gini is a fairer "
           "exposure.\n\n"
           "lists      visits  click rate   Gini  coverage\n";
  }
  SimulationOptions options{
      .rounds = rounds, .checkpoints = kRows, .end = absl::ToUnixMicros(absl::Now())};
  options.watch = [&](const Checkpoint& checkpoint) {
    PrintRow(common, checkpoint.round <= handover ? "trending" : "longtail", checkpoint);
  };
  return Simulate(*MakeShop(shop, 1), migration, options).status();
}

}  // namespace longtail
