#include "core/sim/simulation.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/sim/scorecard.h"

namespace longtail {
namespace {

// Where clicks come late anyway, they are delivered in small batches, as a click logger would.
constexpr uint64_t kRoundsPerDelivery = 8;

class Simulation {
 public:
  Simulation(World& world, Player& player, const SimulationOptions& options)
      : world_(world),
        player_(player),
        rules_(world.rules()),
        random_(options.seed + 1),
        scorecard_(rules_, options.rounds, options.seed) {}

  absl::Status Round(uint64_t round, Micros time) {
    if (rules_.click_delay == 0 || round % kRoundsPerDelivery == 0) RETURN_IF_ERROR(Deliver(time));
    Scene scene{.visit = std::make_shared<Visit>(Visit{.round = round, .time = time})};
    world_.Stage(scene);
    RETURN_IF_ERROR(player_.Stock(scene.arrivals, scene.departures, time));
    scorecard_.Before(scene, player_);
    ASSIGN_OR_RETURN(const std::vector<ItemIndex> list, player_.Play(*scene.visit));
    size_t clicks = 0;
    for (size_t position = 0; position < list.size(); ++position) {
      if (!random_.Chance(scorecard_.Chance(list[position]) * Attention(position))) continue;
      ++clicks;
      const Micros when = time + static_cast<Micros>(static_cast<double>(rules_.click_delay) *
                                                     std::exp(random_.Normal()));
      pending_.emplace(
          when, Reaction{.visit = scene.visit, .item = list[position], .time = when, .reward = 1});
    }
    for (const Reaction& reaction : scene.unprompted) pending_.emplace(reaction.time, reaction);
    scorecard_.After(scene, list, clicks);
    return absl::OkStatus();
  }

  Scorecard& scorecard() { return scorecard_; }

 private:
  absl::Status Deliver(Micros now) {
    std::vector<Reaction> due;
    for (; !pending_.empty() && pending_.begin()->first <= now; pending_.erase(pending_.begin())) {
      due.push_back(pending_.begin()->second);
    }
    return player_.Hear(due, now);
  }

  World& world_;
  Player& player_;
  World::Rules rules_;
  Random random_;
  Scorecard scorecard_;
  std::multimap<Micros, Reaction> pending_;
};

}  // namespace

absl::StatusOr<std::vector<Checkpoint>> Simulate(World& world, Player& player,
                                                 const SimulationOptions& options) {
  const Micros pace = world.rules().pace;
  const auto stage = [&](uint64_t round) { return round * options.checkpoints / options.rounds; };
  Simulation simulation(world, player, options);
  std::vector<Checkpoint> checkpoints;
  for (uint64_t round = 0; round < options.rounds; ++round) {
    RETURN_IF_ERROR(simulation.Round(
        round, options.end - (pace * static_cast<Micros>(options.rounds - 1 - round))));
    if (stage(round + 1) == stage(round)) continue;
    checkpoints.push_back(simulation.scorecard().Take(round + 1));
    if (options.watch) options.watch(checkpoints.back());
  }
  return checkpoints;
}

}  // namespace longtail
