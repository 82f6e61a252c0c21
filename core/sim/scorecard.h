#pragma once

#include <map>
#include <vector>

#include "core/bandit/exposure.h"
#include "core/base/moments.h"
#include "core/sim/simulation.h"

namespace longtail {

// Measures a player against the truth that only the world knows.
class Scorecard {
 public:
  Scorecard(const World::Rules& rules, uint64_t rounds, uint64_t seed)
      : rules_(rules), warm_up_(rounds / 5), random_(seed + 2) {}

  // Call the two around each play. On some rounds, the first questions the player.
  void Before(const Scene& scene, Player& player);
  void After(const Scene& scene, std::span<const ItemIndex> list, size_t clicks);

  // In the present scene.
  double Chance(ItemIndex item) const {
    return Raw(item) < chances_.size() ? chances_[Raw(item)] : 0;
  }

  // Starts the recent measures afresh.
  Checkpoint Take(uint64_t round);

 private:
  struct Recent {
    Moments reward;
    Moments training_squares;
    Moments test_squares;
    Moments distance;
  };

  void Question(const Scene& scene, Player& player);
  double Worth(std::span<const ItemIndex> list) const;

  World::Rules rules_;
  uint64_t warm_up_;
  Random random_;
  std::vector<float> chances_;
  Exposure exposure_{SIZE_MAX};
  Recent recent_;
  double slots_ = 0;
  double clicks_ = 0;
  double expected_ = 0;
  double best_ = 0;
  std::optional<double> greedy_worth_;  // In the present scene, if the player was asked.
  double greedy_ = 0;  // Summed over such scenes, and the same for the lists shown.
  double instead_ = 0;
  std::map<ItemIndex, Micros> waiting_;  // Items not yet shown, and when they arrived.
  std::optional<Micros> longest_wait_;
};

}  // namespace longtail
