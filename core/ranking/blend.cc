#include "core/ranking/blend.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/kernels.h"
#include "core/ranking/signals.h"

namespace longtail {
namespace {

Blend MakePrior() {
  constexpr std::array<std::pair<Signal, float>, 15> kWeights = {{
      {kOwnConfidence, 0.5F},
      {kOwnLasting, 0.6F},
      {kOwnImmediate, 0.2F},
      {kOwnRefusals, -0.5F},
      {kRelativeAny, 0.5F},
      {kRelativeRecent, 0.5F},
      {kRelativeEmbedding, 0.2F},
      {kTraitAffinity, 0.5F},
      {kTraitAppeal, 0.1F},
      {kItemHour, 0.1F},
      {kItemDay, 0.1F},
      {kItemFortnight, 0.2F},
      {kItemPurchases, 0.15F},
      {kItemCarts, 0.05F},
      {kItemRefusals, -0.05F},
  }};
  Blend blend{Matrix(kSignals, Blend::kUnits), std::vector<float>(Blend::kUnits)};
  for (const auto& [signal, weight] : kWeights) blend.input[signal][0] = weight;
  blend.output[0] = 1;
  return blend;
}

}  // namespace

const Blend& Blend::Prior() {
  static const Blend kPrior = MakePrior();
  return kPrior;
}

std::vector<float> Blend::Score(const Matrix& signals, Matrix& units) const {
  static constexpr std::array<float, kUnits> kFloors = {-std::numeric_limits<float>::infinity()};
  if (units.stride() != kUnits) units = Matrix(0, kUnits);
  units.Resize(signals.rows());
  Multiply(signals, input, units);
  std::vector<float> scores(signals.rows());
  ClampAndWeigh(kFloors, output, units, scores);
  return scores;
}

std::vector<float> Blend::Score(const Matrix& signals) const {
  thread_local Matrix units;
  return Score(signals, units);
}

void ToLogShares(std::span<float> scores) {
  if (scores.empty()) return;
  const float top = std::ranges::max(scores);
  float sum = 0;
  for (const float score : scores) sum += std::exp(score - top);
  const float log_sum = top + std::log(sum);
  for (float& score : scores) score -= log_sum;
}

}  // namespace longtail
