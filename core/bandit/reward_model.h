#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/base/time.h"

namespace longtail {

// What any item is expected to earn, from its blend score and its position.
struct RewardCurve {
  static constexpr size_t kPositions = 16;
  static constexpr size_t kTerms = 4;

  // Where nothing is known, reward follows the blend's share and fades with position.
  RewardCurve();

  // p = Σ weight·share^k for k = 0, ¼, ½, 1. It never falls as the share rises.
  float Reward(float log_share) const;
  float PositionEffect(size_t position) const;

  std::array<float, kTerms> weights{};
  std::array<float, kPositions> positions{};  // The first is 1. Later ones span several slots.
};

// Fits the curve to the showings that are old enough to have their rewards. Not thread-safe.
//
// Showings are tallied in generations, each open for a few times the usual delay of a reward. A
// generation joins the evidence only after the next has closed too.
struct RewardModel {
  static constexpr size_t kBands = 24;

  struct Cell {
    double showings = 0;
    double log_shares = 0;
    double rewards = 0;
  };
  using Tally = std::array<Cell, kBands * RewardCurve::kPositions>;

  // Call once for each decision, before its showings. `serial` numbers the log's entries.
  void Advance(Micros now, uint64_t serial);
  // `factor` is by how much the item's arm corrected the curve. The curve is fitted to what the
  // arms leave, so it stays right for an item of which nothing is known.
  void Show(uint64_t serial, float log_share, size_t position, float factor);

  // Adds `gain` to a showing of the decision with that serial, whose reward is now `total`.
  void Reward(uint64_t serial, float log_share, size_t position, double gain, double total,
              Micros delay);

  // E[r²] / E[r]: 1 for clicks, and the scale of the noise for rewards of any other size.
  double Dispersion() const { return rewards > 0 ? reward_squares / rewards : 1; }

  // Whether the curve comes from rewards, and is no longer the first guess.
  bool fitted() const { return evidence >= Dispersion(); }

  RewardCurve curve;
  Tally open{};
  Tally closed{};
  Tally mature{};
  uint64_t open_serial = 0;
  uint64_t closed_serial = 0;
  Micros open_time = 0;
  uint64_t open_decisions = 0;
  uint64_t decisions = 0;
  double evidence = 0;  // The mature rewards, a generation ago.
  double largest_reward = 0;
  double rewards = 0;  // This and the next three fade.
  double reward_squares = 0;
  double reward_count = 0;
  double log_delays = 0;

 private:
  Cell& CellOf(uint64_t serial, float log_share, size_t position);
};

}  // namespace longtail
