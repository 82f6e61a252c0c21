#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/ranking/blend.h"
#include "core/retrieval/retrieval.h"
#include "core/retrieval/sources.h"

namespace longtail {

// Everything learned that ranks items for a user. It is immutable once published, and a request
// keeps the one that it started with.
struct Model {
  // For each candidate, the log of its odds of being the user's next goal, plus a constant.
  std::vector<float> Rank(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                          std::span<const ItemTally> tallies) const;

  // The part of that which comes from the user's own history.
  std::vector<float> PersonalPart(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                                  std::span<const ItemTally> tallies) const;

  Sources sources;
  std::optional<Blend> blend;    // Until one is fitted, the prior stands in.
  uint64_t fitted_actions = 0;   // The tenant's count of actions when it was last trained afresh.
  uint64_t learned_actions = 0;  // The same at the last pass of any kind.
};

std::vector<ItemTally> TalliesOf(std::span<const ItemIndex> items, const Histories& histories);

}  // namespace longtail
