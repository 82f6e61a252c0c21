#pragma once

#include <array>
#include <memory>
#include <span>
#include <string_view>

#include "core/base/item_set.h"
#include "core/eval/spec.h"
#include "core/eval/split.h"

namespace longtail {

// A way to order the whole catalogue for a user. Not thread-safe.
class Ranker {
 public:
  virtual ~Ranker() = default;

  // Learns from the split's training part, which must outlive the ranker. It never reads the cases.
  virtual void Fit(const Split& split, uint64_t seed) = 0;

  // Fills in a finite score for each item. The best `count` of `eligible` are the user's list.
  virtual void Score(UserIndex user, const ItemSet& eligible, size_t count,
                     std::span<float> scores) = 0;
};

inline constexpr std::array<std::string_view, 6> kRankerNames = {"popular", "history", "bpr",
                                                                 "gbpr",    "ebprc",   "default"};

absl::StatusOr<std::unique_ptr<Ranker>> MakeRanker(Spec& spec);

// Each reads its parameters from the spec.
std::unique_ptr<Ranker> MakePopular(Spec& spec);
std::unique_ptr<Ranker> MakeHistory(Spec& spec);
std::unique_ptr<Ranker> MakeBpr(Spec& spec);
std::unique_ptr<Ranker> MakeGbpr(Spec& spec);
std::unique_ptr<Ranker> MakeEbprc(Spec& spec);
std::unique_ptr<Ranker> MakeServedRanker(Spec& spec);

}  // namespace longtail
