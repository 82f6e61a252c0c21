#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/base/rows.h"
#include "core/history/profile.h"

namespace longtail {

// What pairwise models learn from, a row for each user.
struct Preferences {
  // Adds the next user. Liked items are those with positive confidence or, given `liked_from`,
  // those with an action at least that strong.
  void Append(const Profile& profile, std::optional<Behavior> liked_from = std::nullopt);

  Rows<ScoredItem> touched;  // With their confidence, ordered by item.
  Rows<ItemIndex> liked;     // Most recent first.
};

// An item below `items` that is not in `touched`, unless a few tries find none.
std::optional<ItemIndex> DrawUntouched(std::span<const ScoredItem> touched, size_t items,
                                       Random& random);

// The same for several at once, which is much quicker. Returns how many it found.
inline constexpr size_t kDrawnTogether = 8;
size_t DrawUntouched(std::span<const ScoredItem> touched, size_t items, Random& random,
                     std::array<ItemIndex, kDrawnTogether>& drawn);

}  // namespace longtail
