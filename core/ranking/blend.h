#pragma once

#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace longtail {

// Turns a candidate's signals into the log of its odds of being the user's next goal.
//
// It is a linear model plus one layer of rectified units. Unit 0 is the linear model: it has no
// rectifier.
struct Blend {
  static constexpr size_t kUnits = 32;

  // A linear blend that needs no data: the user's own items, their company, then what is trending.
  static const Blend& Prior();

  // `units` receives each candidate's activations.
  std::vector<float> Score(const Matrix& signals, Matrix& units) const;
  std::vector<float> Score(const Matrix& signals) const;

  Matrix input;               // Signals × units.
  std::vector<float> output;  // For each unit.
};

// Subtracts ln Σ exp from each score, which leaves the logs of shares that sum to 1.
void ToLogShares(std::span<float> scores);

}  // namespace longtail
