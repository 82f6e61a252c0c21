#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace longtail {

// A value, and the half-width of its 95% confidence interval.
struct Interval {
  double mean = 0;
  double margin = 0;

  double low() const { return mean - margin; }
  double high() const { return mean + margin; }
};

inline constexpr double kNormal95 = 1.96;

// The mean of independent samples, by Welford's method.
struct Moments {
  void Add(double value) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }

  double VarianceOfMean() const { return count > 1 ? squares / (count - 1) / count : 0; }

  // By Student's t, since the samples may be a handful of seeds.
  Interval Estimate() const {
    constexpr std::array kFewest = {0.0, 0.0, 12.706, 4.303, 3.182, 2.776};
    const double freedom = count - 1;
    const double t = count < kFewest.size()
                         ? kFewest[static_cast<size_t>(count)]
                         : kNormal95 + (2.37 / freedom) + (3.3 / (freedom * freedom));
    return {mean, t * std::sqrt(VarianceOfMean())};
  }

  double count = 0;
  double mean = 0;
  double squares = 0;  // Of the differences from the mean.
};

}  // namespace longtail
