#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/bandit/budget.h"
#include "core/bandit/exposure.h"
#include "core/base/moments.h"
#include "core/engine/settings.h"

namespace longtail {

// The index of a visitor's variant. It depends only on the visitor, the scenario's name and the
// variants' names and shares.
size_t AssignVariant(std::span<const Variant> variants, std::string_view scenario,
                     uint64_t visitor_hash);

// What one variant's lists have earned.
//
// One person's lists are not independent, so intervals treat people as the samples. To bound the
// memory, people are hashed into a fixed number of clusters, which are just as independent.
struct Cohort {
  static constexpr size_t kClusters = 1024;

  struct Cluster {
    double lists = 0;
    double impressions = 0;
    double clicks = 0;  // Showings that earned any reward.
    double goals = 0;   // Showings that led to the goal.
    double revenue = 0;
  };
  using Count = double Cluster::*;

  // Σ numerator / Σ denominator, with its variance by the delta method. With too few clusters to
  // trust, there is no variance.
  struct Rate {
    double value = 0;
    std::optional<double> variance;
  };

  double Total(Count count) const;
  Rate RateOf(Count numerator, Count denominator) const;

  std::vector<Cluster> clusters{kClusters};
  Exposure exposure{1 << 18};  // Its members are not kept up to date.
  Budget budget;
};

// rate / control − 1, with its 95% interval.
struct Lift {
  double value = 0;
  double low = 0;
  double high = 0;
};

// Nothing unless both are known well enough for an interval.
std::optional<Lift> LiftOver(const Cohort::Rate& rate, const Cohort::Rate& control);

}  // namespace longtail
