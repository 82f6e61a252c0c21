#include "core/embedding/preferences.h"

#include <algorithm>

namespace longtail {
namespace {

// A binary search without branches: its outcomes are random, so branches would mispredict.
bool Contains(std::span<const ScoredItem> sorted, ItemIndex item) {
  if (sorted.empty()) return false;
  const ScoredItem* base = sorted.data();
  for (size_t n = sorted.size(); n > 1; n -= n / 2) base += base[n / 2].item <= item ? n / 2 : 0;
  return base->item == item;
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
    const ItemIndex item{random.Below(items)};
    if (!Contains(touched, item)) return item;
  }
  return std::nullopt;
}

}  // namespace longtail
