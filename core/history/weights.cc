#include "core/history/weights.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace longtail {
namespace {

// Each behaviour's G1 weight over a purchase's. The paper has no views, clicks, returns or
// dislikes: we put a click at half a favorite and a view just below it.
constexpr double kCart = 1 / 1.2;
constexpr double kFavorite = kCart / 1.4;
constexpr BehaviorWeights kOrder = {kFavorite / 2.4,  kFavorite / 2, kFavorite, kCart, 1,
                                    -kFavorite / 1.2, -kCart,        -1};

BehaviorWeights Divide(BehaviorWeights weights, double divisor) {
  for (double& weight : weights) weight = divisor == 0 ? 0 : weight / divisor;
  return weights;
}

double AbsoluteSum(const BehaviorWeights& weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0,
                         [](double sum, double weight) { return sum + std::abs(weight); });
}

// 1 − E, where E = −Σ p·ln p / ln(users) over the counts scaled to 0..1 by their extremes.
double Divergence(const std::vector<PerBehavior<uint16_t>>& counts, size_t behavior) {
  double least = std::numeric_limits<double>::max();
  for (const auto& user : counts) least = std::min<double>(least, user[behavior]);
  double sum = 0;
  double sum_y_log_y = 0;
  for (const auto& user : counts) {
    const double y = user[behavior] - least;  // Dividing by the range would cancel in p.
    sum += y;
    if (y > 1) sum_y_log_y += y * std::log(y);
  }
  if (sum == 0) return 0;
  return 1 - ((std::log(sum) - (sum_y_log_y / sum)) / std::log(counts.size()));
}

}  // namespace

BehaviorWeights OrderWeights(const PerBehavior<bool>& used) {
  BehaviorWeights weights{};
  for (size_t b = 0; b < kBehaviors; ++b) weights[b] = used[b] ? kOrder[b] : 0;
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  return Divide(weights, sum > 1e-9 ? sum : AbsoluteSum(weights));
}

BehaviorWeights EntropyWeights(const Histories& histories, const PerBehavior<bool>& used) {
  std::vector<PerBehavior<uint16_t>> counts;
  for (uint32_t user = 0; user < histories.users(); ++user) {
    const auto history = histories.Of(UserIndex{user});
    if (history.empty()) continue;
    auto& count = counts.emplace_back();
    for (const Action& action : history) ++count[Raw(action.behavior)];
  }
  BehaviorWeights weights{};
  for (size_t b = 0; b < kBehaviors; ++b) weights[b] = used[b] ? Divergence(counts, b) : 0;
  return Divide(weights, AbsoluteSum(weights));
}

BehaviorWeights CombineWeights(const BehaviorWeights& entropy, const BehaviorWeights& order) {
  BehaviorWeights weights{};
  for (size_t b = 0; b < kBehaviors; ++b) {
    if (order[b] != 0 && entropy[b] == 0) return order;
    weights[b] = entropy[b] * order[b];
  }
  return Divide(weights, AbsoluteSum(weights));
}

BehaviorWeights ServedWeights(const Histories& histories) {
  const PerBehavior<bool> used = UsedBehaviors(histories);
  size_t top = Raw(Behavior::kPurchase);
  while (top > 0 && !used[top]) --top;
  if (!used[top]) return kOrder;
  BehaviorWeights weights = CombineWeights(EntropyWeights(histories, used), OrderWeights(used));
  weights = Divide(weights, weights[top]);
  for (size_t b = 0; b < kBehaviors; ++b) {
    // Entropy may weaken a behaviour to a quarter of its G1 share, but never strengthen it.
    const double share = kOrder[b] / kOrder[top];
    weights[b] = used[b] ? share * std::clamp(weights[b] / share, 0.25, 1.0) : share;
  }
  for (size_t b = top; b-- > 0;) {
    const auto stronger = std::find(used.begin() + b + 1, used.end(), true) - used.begin();
    weights[b] = std::min(weights[b], 0.9 * weights[stronger]);
  }
  return weights;
}

DerivedWeights DeriveWeights(const Histories& histories) {
  const PerBehavior<bool> used = UsedBehaviors(histories);
  const BehaviorWeights entropy = EntropyWeights(histories, used);
  const BehaviorWeights order = OrderWeights(used);
  return {entropy, order, CombineWeights(entropy, order), ServedWeights(histories)};
}

PerBehavior<bool> UsedBehaviors(const Histories& histories) {
  PerBehavior<bool> used{};
  for (size_t b = 0; b < kBehaviors; ++b) used[b] = histories.totals()[b] > 0;
  return used;
}

}  // namespace longtail
