#include "core/bandit/feature_space.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/hash.h"

namespace longtail {
namespace {

constexpr size_t kOwnDimensions = FeatureSpace::kDimensions - FeatureSpace::kHashedDimensions - 1;
constexpr size_t kMostFeatures = 512;
constexpr size_t kSample = 512;
constexpr double kClip = 3;

// The value as a number, if it is to be scaled as one. The members of a list are categories.
const double* Number(const Attribute& attribute) {
  return attribute.in_list ? nullptr : std::get_if<double>(&attribute.value);
}

bool IsFalse(const Attribute& attribute) {
  const bool* flag = std::get_if<bool>(&attribute.value);
  return flag != nullptr && !*flag;
}

uint64_t FeatureHash(const Attribute& attribute) {
  return Number(attribute) != nullptr ? StableHash(attribute.name)
                                      : HashValue(attribute.name, attribute.value);
}

// The mean and standard deviation, after pulling values in to fences set well outside the bulk.
std::pair<double, double> CenterAndSpread(std::vector<double> sample) {
  std::ranges::sort(sample);
  const size_t tail = sample.size() < 4 ? 0 : std::max<size_t>(1, sample.size() / 10);
  const double low = sample[tail];
  const double high = sample[sample.size() - 1 - tail];
  // With a constant bulk, the rare other values are the whole signal.
  const double margin = high > low ? high - low : sample.back() - sample.front();
  double mean = 0;
  for (double& value : sample) {
    value = std::clamp(value, low - margin, high + margin);
    mean += value / static_cast<double>(sample.size());
  }
  if (margin == 0) return {low, 0};
  double variance = 0;
  for (const double value : sample) {
    variance += std::pow((value - mean) / margin, 2) / static_cast<double>(sample.size());
  }
  return {mean, margin * std::sqrt(variance)};
}

void Observe(FeatureSpace::Scale& scale, double value) {
  ++scale.seen;
  if (scale.sample.size() < kSample) {
    scale.sample.push_back(value);
  } else if (const uint64_t place = Mix(scale.seen) % scale.seen; place < kSample) {
    scale.sample[place] = value;
  }
  // Looks again each time the count has grown by a quarter or so.
  if (scale.seen % std::max<uint64_t>(1, std::bit_floor(scale.seen) / 4) != 0) return;
  const auto [center, spread] = CenterAndSpread(scale.sample);
  // Arms remember x as it was, so a settled scale moves only when it is clearly wrong.
  const double error = std::abs(center - scale.center) + std::abs(spread - scale.spread);
  if (scale.seen > kSample && error < 0.3 * spread) return;
  scale.center = center;
  scale.spread = spread;
}

}  // namespace

// One visitor's address recurs too, so it takes several visitors, or a large share of the contexts.
bool FeatureSpace::HasRecurred(uint64_t hash, uint64_t visitor) {
  constexpr uint32_t kVisitors = 4;
  constexpr uint32_t kTimes = 16;
  Sightings::Count& count = sightings_.counts[hash];
  count.visitors += visitor == 0 || visitor != count.last_visitor ? 1 : 0;
  count.last_visitor = visitor;
  if (++count.times < kTimes && count.visitors < kVisitors) return false;
  sightings_.counts.erase(hash);
  return true;
}

void FeatureSpace::Learn(const Attributes& context, uint64_t visitor) {
  // A value in under about 1 context of 200 seldom recurs within the window.
  constexpr uint32_t kWindow = 400;
  constexpr size_t kMostCounted = 16'384;
  if (context.empty()) return;
  if (++sightings_.contexts > kWindow || sightings_.counts.size() > kMostCounted) sightings_ = {};
  for (const Attribute& attribute : context) {
    if (IsFalse(attribute)) continue;
    const double* number = Number(attribute);
    const uint64_t hash = FeatureHash(attribute);
    if (!places_.contains(hash)) {
      if (features_.size() >= kMostFeatures || !HasRecurred(hash, visitor)) continue;
      Restore({.hash = hash});
    }
    if (number != nullptr) Observe(features_[places_[hash]].scale, *number);
  }
}

std::vector<float> FeatureSpace::Encode(const Attributes& context) const {
  std::vector<float> x(features_.size() > kOwnDimensions ? kDimensions : 1 + features_.size());
  size_t present = 0;
  for (const Attribute& attribute : context) {
    if (IsFalse(attribute)) continue;
    const uint64_t hash = FeatureHash(attribute);
    const auto found = places_.find(hash);
    if (found == places_.end()) continue;
    const size_t place = found->second;
    double value = 1;
    if (const double* number = Number(attribute)) {
      if (features_[place].scale.spread == 0) continue;
      const Scale& scale = features_[place].scale;
      value = std::clamp((*number - scale.center) / scale.spread, -kClip, kClip);
    }
    if (place < kOwnDimensions) {
      x[1 + place] += static_cast<float>(value);
    } else {
      const double sign = hash >> 63 == 0 ? 1 : -1;
      x[1 + kOwnDimensions + (hash % kHashedDimensions)] += static_cast<float>(sign * value);
    }
    ++present;
  }
  const float shrink = 1 / std::sqrt(static_cast<float>(std::max<size_t>(present, 1)));
  for (float& value : x) value *= shrink;
  x[0] = 1;
  return x;
}

void FeatureSpace::Restore(Feature feature) {
  places_[feature.hash] = features_.size();
  features_.push_back(std::move(feature));
}

}  // namespace longtail
