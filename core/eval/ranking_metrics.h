#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/item_set.h"

namespace longtail {

inline constexpr std::array<std::string_view, 5> kListMetricNames = {"precision", "recall", "map",
                                                                     "ndcg", "hit_rate"};
using ListMetrics = std::array<double, kListMetricNames.size()>;

// For one user's list of up to `top` items, against sorted, non-empty answers. Average precision
// and NDCG are divided by the best that min(top, answers) hits could get.
ListMetrics JudgeList(std::span<const ScoredItem> list, size_t top,
                      std::span<const ItemIndex> answers);

// The chance that an eligible answer outscores an eligible item that is not one, ties counting
// half. Nothing if there is no such pair.
std::optional<double> AreaUnderCurve(std::span<const float> scores, const ItemSet& eligible,
                                     std::span<const ItemIndex> answers);

}  // namespace longtail
