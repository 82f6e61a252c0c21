#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "core/base/ids.h"

namespace longtail {

// Keeps the best k of the items offered. Most offers fail one comparison with a running threshold.
class TopItems {
 public:
  explicit TopItems(size_t k, float above = -std::numeric_limits<float>::infinity())
      : k_(k), threshold_(k == 0 ? std::numeric_limits<float>::infinity() : above) {
    kept_.reserve(2 * k);
  }

  // No score at or below this can get in.
  float threshold() const { return threshold_; }

  void Offer(ItemIndex item, float score) {
    if (score <= threshold_) return;
    kept_.push_back({item, score});
    if (kept_.size() == 2 * k_) Prune();
  }

  std::vector<ScoredItem> Take() && {
    Prune();
    return std::move(kept_);
  }

  // Best first.
  std::vector<ScoredItem> TakeSorted() && {
    Prune();
    std::sort(kept_.begin(), kept_.end(), Better{});
    return std::move(kept_);
  }

 private:
  struct Better {
    bool operator()(const ScoredItem& a, const ScoredItem& b) const {
      return a.score != b.score ? a.score > b.score : a.item < b.item;
    }
  };

  void Prune() {
    if (kept_.size() <= k_) return;
    const auto last = kept_.begin() + static_cast<ptrdiff_t>(k_ - 1);
    std::nth_element(kept_.begin(), last, kept_.end(), Better{});
    threshold_ = last->score;
    kept_.resize(k_);
  }

  size_t k_;
  float threshold_;
  std::vector<ScoredItem> kept_;
};

}  // namespace longtail
