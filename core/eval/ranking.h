#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/base/moments.h"
#include "core/eval/ranker.h"
#include "core/eval/ranking_metrics.h"

namespace longtail {

// Which answers a list is judged on. The first three judge the same list.
enum Slice : uint8_t {
  kAllAnswers,
  kTouchedAnswers,    // Items that are in the user's training history.
  kUntouchedAnswers,  // The others.
  kDiscovery,         // Those again, in a list from which the touched items are left out.
};
inline constexpr std::array<std::string_view, 4> kSliceNames = {"all", "touched", "untouched",
                                                                "discovery"};

struct RankingOptions {
  size_t top = 10;
  bool allow_repeats = false;  // Whether items that reached the goal in training stay eligible.
};

// One ranker with one seed. Each sample is a user.
struct RankingRun {
  std::array<std::array<Moments, kListMetricNames.size()>, kSliceNames.size()> slices;
  Moments auc;
  double coverage = 0;
  double gini = 0;
};

// Fits the ranker, and judges its list for each case.
RankingRun EvaluateRanking(Ranker& ranker, const Split& split, const RankingOptions& options,
                           uint64_t seed);

// The mean over seeds of a mean over users, allowing for the noise of both.
Interval Pool(std::span<const Moments> seeds);

}  // namespace longtail
