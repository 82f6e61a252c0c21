#include "core/bandit/reward_model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace longtail {
namespace {

constexpr size_t kPositions = RewardCurve::kPositions;
constexpr size_t kTerms = RewardCurve::kTerms;
constexpr std::array<float, kTerms> kFirstWeights = {1e-4F, 1e-3F, 5e-3F, 0.3F};

// Ten slots with a class each, and then classes that double in width.
size_t PositionClass(size_t position) {
  return position < 10 ? position
                       : std::min<size_t>(kPositions - 1, 9 + std::bit_width(position / 10));
}

float FirstEffect(size_t position_class) {
  const size_t middle = position_class < 10 ? position_class : size_t{15} << (position_class - 10);
  return 1 / std::log2(static_cast<float>(middle + 2));
}

std::array<float, kTerms> Terms(float log_share) {
  const float root = std::exp(std::max(log_share, -40.0F) / 4);
  return {1, root, root * root, root * root * root * root};
}

// Poisson regression by expectation-maximisation, with a few rewards' worth of belief in the first
// curve's shape.
void Fit(const RewardModel::Tally& tally, double dispersion, RewardCurve& curve) {
  struct Row {
    std::array<float, kTerms> terms;
    size_t position;
    double showings;
    double rewards;
  };
  std::vector<Row> rows;
  double rewards = 0;
  std::array<double, kTerms> first{};  // What each term of the first curve would have earned.
  for (size_t i = 0; i < tally.size(); ++i) {
    const RewardModel::Cell& cell = tally[i];
    if (cell.showings < 1e-6) continue;
    const Row& row = rows.emplace_back(Terms(static_cast<float>(cell.log_shares / cell.showings)),
                                       i % kPositions, cell.showings, cell.rewards);
    rewards += cell.rewards;
    for (size_t k = 0; k < kTerms; ++k) {
      first[k] += row.showings * FirstEffect(row.position) * row.terms[k] * kFirstWeights[k];
    }
  }
  if (rewards <= 0) return;
  const double first_total = std::accumulate(first.begin(), first.end(), 0.0);

  constexpr int kRounds = 20;
  const double shape_belief = 0.5 * dispersion;
  const double position_belief = 10 * dispersion;
  for (int round = 0; round < kRounds; ++round) {
    std::array<double, kTerms> earned{};
    std::array<double, kTerms> exposed{};
    for (const Row& row : rows) {
      const double p =
          std::inner_product(row.terms.begin(), row.terms.end(), curve.weights.begin(), 0.0);
      for (size_t k = 0; k < kTerms; ++k) {
        earned[k] += row.rewards * row.terms[k] * curve.weights[k] / p;
        exposed[k] += row.showings * curve.positions[row.position] * row.terms[k];
      }
    }
    for (size_t k = 0; k < kTerms; ++k) {
      const double believed = shape_belief * ((first[k] / first_total) + 0.25);
      const double share = (earned[k] + believed) / (rewards + (2 * shape_belief));
      curve.weights[k] = static_cast<float>(std::clamp(share * rewards / exposed[k], 1e-20, 1e15));
    }

    std::array<double, kPositions> got{};
    std::array<double, kPositions> expected{};
    for (const Row& row : rows) {
      got[row.position] += row.rewards;
      expected[row.position] +=
          row.showings *
          std::inner_product(row.terms.begin(), row.terms.end(), curve.weights.begin(), 0.0);
    }
    const double top = (got[0] + position_belief) / (expected[0] + position_belief);
    for (size_t p = 0; p < kPositions; ++p) {
      const double effect =
          (got[p] + position_belief) / (expected[p] + (position_belief / FirstEffect(p)));
      curve.positions[p] = static_cast<float>(effect / top);
    }
    for (float& weight : curve.weights) weight *= static_cast<float>(top);
  }
}

}  // namespace

RewardCurve::RewardCurve() : weights(kFirstWeights) {
  for (size_t p = 0; p < kPositions; ++p) positions[p] = FirstEffect(p);
}

float RewardCurve::Reward(float log_share) const {
  const auto terms = Terms(log_share);
  return std::inner_product(terms.begin(), terms.end(), weights.begin(), 0.0F);
}

float RewardCurve::PositionEffect(size_t position) const {
  return positions[PositionClass(position)];
}

void RewardModel::Advance(Micros now, uint64_t serial) {
  ++decisions;
  // The geometric mean, so that a few rewards that come hours late do not stall learning.
  const double delay = reward_count > 0 ? std::exp(log_delays / reward_count) : 0;
  if (++open_decisions < std::clamp<uint64_t>(decisions / 16, 4, 512) ||
      static_cast<double>(now - open_time) < 5 * delay) {
    return;
  }
  evidence = 0;
  double news = 0;
  for (size_t i = 0; i < mature.size(); ++i) {
    evidence += mature[i].rewards;
    news += closed[i].rewards;
  }
  // The evidence is the latest few thousand rewards.
  const double memory = 3000 * Dispersion();
  const double keep = evidence > memory ? std::exp(-news / memory) : 1;
  for (size_t i = 0; i < mature.size(); ++i) {
    mature[i] = {(keep * mature[i].showings) + closed[i].showings,
                 (keep * mature[i].log_shares) + closed[i].log_shares,
                 (keep * mature[i].rewards) + closed[i].rewards};
  }
  closed = std::exchange(open, {});
  closed_serial = std::exchange(open_serial, serial);
  open_time = now;
  open_decisions = 0;
  Fit(mature, Dispersion(), curve);
}

RewardModel::Cell& RewardModel::CellOf(uint64_t serial, float log_share, size_t position) {
  const auto band = static_cast<size_t>(std::clamp<float>(-2 * log_share, 0, kBands - 1));
  Tally& older = serial >= closed_serial ? closed : mature;
  return (serial >= open_serial ? open : older)[(band * kPositions) + PositionClass(position)];
}

void RewardModel::Show(uint64_t serial, float log_share, size_t position, float factor) {
  // An exponent just under 1 keeps the curve's level and the arms' from drifting apart together.
  const double weight = std::pow(factor, 0.95F);
  Cell& cell = CellOf(serial, log_share, position);
  cell.showings += weight;
  cell.log_shares += weight * log_share;
}

void RewardModel::Reward(uint64_t serial, float log_share, size_t position, double gain,
                         double total, Micros delay) {
  CellOf(serial, log_share, position).rewards += gain;
  largest_reward = std::max(largest_reward, total);
  constexpr double kKeep = 0.999;
  rewards = (kKeep * rewards) + gain;
  reward_squares = (kKeep * reward_squares) + (total * total) - std::pow(total - gain, 2);
  reward_count = (kKeep * reward_count) + 1;
  log_delays = (kKeep * log_delays) + std::log(static_cast<double>(delay + 1));
}

}  // namespace longtail
