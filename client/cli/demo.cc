#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/str_format.h"
#include "client/cli/output.h"
#include "client/cli/playground.h"
#include "client/cli/remote.h"
#include "core/base/clock.h"
#include "core/sim/simulation.h"

namespace longtail {
namespace {

constexpr size_t kRows = 20;
constexpr size_t kRowsBefore = 4;

constexpr double kKeptRate = 200;  // Visits a second, once the table is complete.

// Gives a simulated good a category and a title that a person can read.
Arrival Dress(Arrival arrival) {
  constexpr std::array<std::array<const char*, 2>, 20> kKinds = {
      {{"Tea", "teapot"},          {"Coffee", "grinder"},    {"Cooking", "skillet"},
       {"Baking", "cake tin"},     {"Lighting", "lamp"},     {"Rugs", "rug"},
       {"Bedding", "blanket"},     {"Bath", "towel"},        {"Garden", "planter"},
       {"Camping", "tent"},        {"Cycling", "saddlebag"}, {"Running", "jacket"},
       {"Stationery", "notebook"}, {"Art", "easel"},         {"Audio", "speaker"},
       {"Cameras", "tripod"},      {"Games", "chess set"},   {"Toys", "kite"},
       {"Pets", "dog bed"},        {"Travel", "backpack"}}};
  constexpr std::array kStyles = {"Alpine", "Classic", "Coastal", "Compact", "Everyday", "Folding",
                                  "Grand",  "Nordic",  "Pocket",  "Rustic",  "Studio"};
  constexpr std::array kColors = {"amber", "black", "blue", "copper", "cream", "green", "grey",
                                  "ochre", "olive", "plum", "red",    "teal",  "white"};
  const auto& given = std::get<std::string>(arrival.attributes[0].value);  // As in "category-7".
  const auto [category, noun] =
      kKinds[std::stoul(given.substr(given.find('-') + 1)) % kKinds.size()];
  const uint32_t number = Raw(arrival.item);
  arrival.attributes = {{"category", std::string(category)},
                        {"title", absl::StrCat(kStyles[number % kStyles.size()], " ", noun, ", ",
                                               kColors[number % kColors.size()])}};
  return arrival;
}

// A shop that moves to Longtail: it sends its events from the start, and asks for lists later.
class Migration : public Player {
 public:
  Migration(std::unique_ptr<Player> before, std::unique_ptr<Player> after, const DemoFlags& flags)
      : before_(std::move(before)), after_(std::move(after)), flags_(flags) {}

  uint64_t handover() const { return flags_.rounds * kRowsBefore / kRows; }

  absl::Status Stock(std::span<const Arrival> arrivals, std::span<const ItemIndex> departures,
                     Micros now) override {
    RETURN_IF_ERROR(before_->Stock(arrivals, departures, now));
    std::vector<Arrival> dressed;
    std::ranges::transform(arrivals, std::back_inserter(dressed), Dress);
    return after_->Stock(dressed, departures, now);
  }

  absl::StatusOr<Plan> Propose(const Visit& visit) override { return At(visit).Propose(visit); }
  absl::Status Show(const Visit& visit, std::span<const ItemIndex> list) override {
    return At(visit).Show(visit, list);
  }
  absl::StatusOr<std::vector<ItemIndex>> Play(const Visit& visit) override {
    const double rate = visit.round < flags_.rounds ? flags_.rate : kKeptRate;
    if (rate > 0 && visit.round >= handover()) {
      const auto gap = std::chrono::microseconds(static_cast<int64_t>(kSecond / rate));
      next_ = std::max(next_ + gap, std::chrono::steady_clock::now() - (10 * gap));
      std::this_thread::sleep_until(next_);
    }
    return At(visit).Play(visit);
  }

  absl::Status Hear(std::span<const Reaction> reactions, Micros now) override {
    RETURN_IF_ERROR(before_->Hear(reactions, now));
    std::vector<Reaction> events(reactions.begin(), reactions.end());
    for (Reaction& event : events) {
      event.time = Now();
      if (event.visit->round < handover()) event.reward = 0;  // The list was not the server's.
    }
    return after_->Hear(events, now);
  }

 private:
  Player& At(const Visit& visit) const { return visit.round < handover() ? *before_ : *after_; }

  std::unique_ptr<Player> before_;
  std::unique_ptr<Player> after_;
  DemoFlags flags_;
  std::chrono::steady_clock::time_point next_;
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

absl::Status RunDemo(const Common& common, const DemoFlags& flags) {
  Playground playground = OpenPlayground(common, "demo");
  ASSIGN_OR_RETURN(Spec shop, Spec::Parse("shop:items=600:users=300"));
  ASSIGN_OR_RETURN(Spec trending, Spec::Parse("trending"));
  ASSIGN_OR_RETURN(Spec served, Spec::Parse("longtail"));
  ASSIGN_OR_RETURN(auto before, MakePlayer(trending, 1));
  ASSIGN_OR_RETURN(auto after, MakePlayer(served, 1, std::move(playground.service)));
  Migration migration(std::move(before), std::move(after), flags);
  if (!common.json) {
    std::cout
        << "A simulated shop with 600 items, 300 shoppers and lists of ten, in the tenant "
        << playground.tenant
        << ".\nIt starts by showing what is trending, and then hands its lists to the server.\n"
           "The click rate is the expected one since the row before. A lower Gini is a fairer "
           "exposure.\n\n"
           "lists      visits  click rate   Gini  coverage\n";
  }
  const uint64_t laps = flags.keep ? 1000 : 1;
  SimulationOptions options{.rounds = flags.rounds * laps, .checkpoints = kRows * laps};
  options.watch = [&](const Checkpoint& checkpoint) {
    if (checkpoint.round > flags.rounds) return;
    PrintRow(common, checkpoint.round <= migration.handover() ? "trending" : "longtail",
             checkpoint);
    if (checkpoint.round == flags.rounds && flags.keep) {
      std::cerr << "\nShoppers keep coming, more slowly. Ctrl-C stops them.\n";
    }
  };
  return Simulate(*MakeShop(shop, 1), migration, options).status();
}

}  // namespace longtail
