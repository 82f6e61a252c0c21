#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

#include "core/base/hash.h"

namespace longtail {

// SplitMix64. Unlike the standard distributions, a seed gives the same draws with any compiler.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(Mix(seed)) {}

  uint64_t Next() { return Mix(state_ += 0x9e3779b97f4a7c15); }

  // In [0, bound), for a bound of at most 2^32.
  uint32_t Below(size_t bound) { return static_cast<uint32_t>(((Next() >> 32) * bound) >> 32); }

  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  bool Chance(double probability) { return Uniform() < probability; }
  double Exponential() { return -std::log(1 - Uniform()); }

  double Normal() {
    const double radius = std::sqrt(2 * Exponential());
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  template <typename T>
  void Shuffle(std::vector<T>& values) {
    for (size_t n = values.size(); n > 1; --n) std::swap(values[n - 1], values[Below(n)]);
  }

 private:
  uint64_t state_;
};

}  // namespace longtail
