#include "core/base/top_items.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace longtail {

std::vector<ScoredItem> TopItems::Take() && {
  Prune();
  std::vector<ScoredItem> best(keys_.size());
  std::ranges::transform(keys_, best.begin(), Decode);
  return best;
}

ScoredItem TopItems::Decode(int64_t key) {
  return {ItemIndex{~static_cast<uint32_t>(key)},
          std::bit_cast<float>(Monotonic(static_cast<int32_t>(key >> 32)))};
}

// A whole vectorised sort takes less time than a selection that mispredicts its branches.
void TopItems::Prune() {
  thread_local const hwy::Sorter kSort;
  kSort(keys_.data(), keys_.size(), hwy::SortDescending());
  if (keys_.size() <= k_) return;
  keys_.resize(k_);
  threshold_ = Decode(keys_.back()).score;
}

}  // namespace longtail
