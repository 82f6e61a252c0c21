#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/sim/world.h"

namespace longtail {

// What a simulation measures. Unless it says "recent", a measure runs from the first round.
enum Measure : uint8_t {
  kReward,          // Clicks for each slot.
  kExpectedReward,  // The same without the luck of the draws.
  kRecentReward,    // That, since the previous checkpoint.
  kRegret,          // The best list's expected clicks less the shown list's, summed.
  kShareOfBest,     // Expected clicks over the best lists'.
  kGini,            // Of showings among the items in stock.
  kCoverage,
  kTrainingError,   // Recent RMS error of the player's estimates, for the items that it showed
                    // first.
  kTestError,       // The same for random items on offer.
  kParameterError,  // Recent distance from the true parameters, for random items.
  kCost,         // The share of the greedy lists' expected clicks given up, after the first fifth.
  kLongestWait,  // Seconds from an item's arrival to its first showing, after the first fifth.
  kMeasures,
};

inline constexpr std::array<std::string_view, kMeasures> kMeasureNames = {
    "reward", "expected_reward", "recent_reward",  "regret",     "share_of_best",
    "gini",   "coverage",        "training_error", "test_error", "parameter_error",
    "cost",   "longest_wait"};

struct Checkpoint {
  uint64_t round = 0;
  std::array<std::optional<double>, kMeasures> measures;
};

struct SimulationOptions {
  uint64_t rounds = 0;
  uint64_t seed = 1;
  size_t checkpoints = 50;
  Micros end = 20'000 * kDay;                    // The time of the last round.
  std::function<void(const Checkpoint&)> watch;  // Called at each checkpoint, if set.
};

absl::StatusOr<std::vector<Checkpoint>> Simulate(World& world, Player& player,
                                                 const SimulationOptions& options);

}  // namespace longtail
