#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/base/ids.h"

namespace longtail {

// Keeps the best k of the items offered; ties go to the earlier offer or the lower index. Most
// offers fail one comparison with a running threshold.
class TopItems {
 public:
  explicit TopItems(size_t k, float above = -std::numeric_limits<float>::infinity())
      : k_(k), threshold_(k == 0 ? std::numeric_limits<float>::infinity() : above) {
    keys_.reserve(2 * k);
  }

  // No score at or below this can get in.
  float threshold() const { return threshold_; }

  void Offer(ItemIndex item, float score) {
    if (score <= threshold_) return;
    // A key that sorts as a whole number: the score's bits made monotonic, and then the index.
    const auto bits = std::bit_cast<int32_t>(score + 0.0F);
    keys_.push_back((int64_t{Monotonic(bits)} << 32) | ~Raw(item));
    if (keys_.size() == 2 * k_) Prune();
  }

  // Best first.
  std::vector<ScoredItem> Take() &&;
  std::vector<ScoredItem> TakeUnsorted() &&;

 private:
  // Its own inverse.
  static int32_t Monotonic(int32_t bits) { return bits ^ ((bits >> 31) & INT32_MAX); }
  static ScoredItem Decode(int64_t key);
  void Prune();

  size_t k_;
  float threshold_;
  std::vector<int64_t> keys_;
};

}  // namespace longtail
