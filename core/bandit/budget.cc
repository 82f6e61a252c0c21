#include "core/bandit/budget.h"

#include <algorithm>
#include <cmath>

namespace longtail {

void Budget::Spend(double share, double greedy, double served) {
  constexpr double kMemory = 2000;
  const double loss = greedy - served;
  ++lists;
  mean_greedy += (greedy - mean_greedy) / std::min(lists, kMemory);
  mean_loss += (loss - mean_loss) / std::min(lists, kMemory);
  if (mean_greedy <= 0) return;
  // log μ += η·(B·G − loss) / (B·mean G). The rate starts high, to find the range quickly.
  const double rate = std::max(0.001, 1 / (50 + lists));
  const double slack = ((share * greedy) - loss) / (std::max(share, 1e-3) * mean_greedy);
  log_price = std::clamp(log_price + std::clamp(rate * slack, -0.5, 0.5), -8.0, 4.0);
}

double Budget::Price() const { return std::exp(log_price); }

double Budget::Exploration() const {
  constexpr double kLowPrice = 0.3;
  return std::min(1.0, Price() / kLowPrice);
}

}  // namespace longtail
