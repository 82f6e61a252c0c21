#include "core/engine/experiment.h"

#include <cmath>

#include "core/base/random.h"

namespace longtail {

size_t AssignVariant(std::span<const Variant> variants, std::string_view scenario,
                     uint64_t visitor_hash) {
  uint64_t seed = StableHash(scenario, visitor_hash);
  double total = 0;
  for (const Variant& variant : variants) {
    seed = StableHash(variant.name, seed);
    total += variant.share;
  }
  double point = total * Random(seed).Uniform();
  size_t chosen = 0;
  for (; chosen + 1 < variants.size() && point >= variants[chosen].share; ++chosen) {
    point -= variants[chosen].share;
  }
  return chosen;
}

double Cohort::Total(Count count) const {
  double total = 0;
  for (const Cluster& cluster : clusters) total += cluster.*count;
  return total;
}

Cohort::Rate Cohort::RateOf(Count numerator, Count denominator) const {
  constexpr double kFewestClusters = 30;
  constexpr double kFewestWithResults = 10;
  const double below = Total(denominator);
  if (below == 0) return {};
  Rate rate{Total(numerator) / below};
  double used = 0;
  double with_results = 0;
  double squares = 0;
  for (const Cluster& cluster : clusters) {
    used += cluster.*denominator > 0 ? 1 : 0;
    with_results += cluster.*numerator != 0 ? 1 : 0;
    squares += std::pow((cluster.*numerator) - (rate.value * (cluster.*denominator)), 2);
  }
  if (used >= kFewestClusters && with_results >= kFewestWithResults) {
    rate.variance = squares * used / (used - 1) / (below * below);
  }
  return rate;
}

std::optional<Lift> LiftOver(const Cohort::Rate& rate, const Cohort::Rate& control) {
  if (!rate.variance || !control.variance || rate.value <= 0 || control.value <= 0) {
    return std::nullopt;
  }
  // The logarithm of a ratio is nearer to normal than the ratio, whose interval is lopsided.
  const double ratio = rate.value / control.value;
  const double spread = std::sqrt((*rate.variance / std::pow(rate.value, 2)) +
                                  (*control.variance / std::pow(control.value, 2)));
  const double reach = std::exp(kNormal95 * spread);
  return Lift{ratio - 1, (ratio / reach) - 1, (ratio * reach) - 1};
}

}  // namespace longtail
