#include "core/base/top_items.h"

#include <algorithm>

namespace longtail {
namespace {

// std::nth_element, largest first, with a partition that has no branch to mispredict.
void SelectLargest(std::vector<int64_t>& keys, size_t nth) {
  int64_t* first = keys.data();
  int64_t* last = first + keys.size();
  int64_t* const wanted = first + nth;
  // After so many poor pivots, the standard algorithm bounds the time.
  for (int round = 0; round < 16 && last - first > 2; ++round) {
    std::swap(first[(last - first) / 2], last[-1]);
    const int64_t pivot = last[-1];
    int64_t* split = first;
    for (int64_t* key = first; key != last - 1; ++key) {
      const int64_t value = *key;
      *key = *split;
      *split = value;
      split += value > pivot ? 1 : 0;
    }
    std::swap(*split, last[-1]);
    if (split == wanted) return;
    if (split < wanted) {
      first = split + 1;
    } else {
      last = split;
    }
  }
  std::nth_element(first, wanted, last, std::greater{});
}

}  // namespace

std::vector<ScoredItem> TopItems::Take() && {
  Prune();
  std::ranges::sort(keys_, std::greater{});
  return std::move(*this).TakeUnsorted();
}

std::vector<ScoredItem> TopItems::TakeUnsorted() && {
  Prune();
  std::vector<ScoredItem> best(keys_.size());
  std::ranges::transform(keys_, best.begin(), Decode);
  return best;
}

ScoredItem TopItems::Decode(int64_t key) {
  return {ItemIndex{~static_cast<uint32_t>(key)},
          std::bit_cast<float>(Monotonic(static_cast<int32_t>(key >> 32)))};
}

void TopItems::Prune() {
  if (keys_.size() <= k_) return;
  SelectLargest(keys_, k_ - 1);
  keys_.resize(k_);
  threshold_ = Decode(keys_.back()).score;
}

}  // namespace longtail
