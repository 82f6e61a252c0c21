#include "core/embedding/preferences.h"

#include <algorithm>

namespace longtail {
namespace {

// Fills `drawn` with random items, and moves those that are not in `sorted` to its front. The
// binary searches go in step and have no branches, since their outcomes are random.
template <size_t N>
size_t TryUntouched(std::span<const ScoredItem> sorted, size_t items, Random& random,
                    std::array<ItemIndex, N>& drawn) {
  for (ItemIndex& item : drawn) item = ItemIndex{random.Below(items)};
  if (sorted.empty()) return N;
  std::array<uint32_t, N> places{};
  for (uint32_t n = sorted.size(); n > 1; n -= n / 2) {
#pragma GCC unroll 8
    for (size_t k = 0; k < N; ++k) {
      places[k] += (n / 2) & -static_cast<uint32_t>(sorted[places[k] + (n / 2)].item <= drawn[k]);
    }
  }
  size_t found = 0;
  for (size_t k = 0; k < N; ++k) {
    drawn[found] = drawn[k];
    found += sorted[places[k]].item != drawn[k] ? 1 : 0;
  }
  return found;
}

}  // namespace

void Preferences::Append(const Profile& profile, std::optional<Behavior> liked_from) {
  std::vector<ScoredItem> confidences;
  std::vector<ItemIndex> likes;
  confidences.reserve(profile.items.size());
  likes.reserve(profile.items.size());
  for (const Affinity& affinity : profile.items) {
    confidences.push_back({affinity.item, affinity.confidence});
    if (liked_from ? affinity.Reached(*liked_from) > 0 : affinity.confidence > 0) {
      likes.push_back(affinity.item);
    }
  }
  std::ranges::sort(confidences, {}, &ScoredItem::item);
  touched.Append(confidences);
  liked.Append(likes);
}

std::optional<ItemIndex> DrawUntouched(std::span<const ScoredItem> touched, size_t items,
                                       Random& random) {
  constexpr int kTries = 8;
  for (int tries = 0; tries < kTries; ++tries) {
    std::array<ItemIndex, 1> drawn{};
    if (TryUntouched(touched, items, random, drawn) == 1) return drawn[0];
  }
  return std::nullopt;
}

size_t DrawUntouched(std::span<const ScoredItem> touched, size_t items, Random& random,
                     std::array<ItemIndex, kDrawnTogether>& drawn) {
  size_t found = TryUntouched(touched, items, random, drawn);
  for (size_t missing = drawn.size() - found; missing > 0; --missing) {
    if (const auto item = DrawUntouched(touched, items, random)) drawn[found++] = *item;
  }
  return found;
}

}  // namespace longtail
