#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/item_set.h"
#include "core/base/matrix.h"

namespace longtail {

// Finds the items with the largest dot product: a scan of int8 copies, whose best are scored again
// in float. Immutable.
class EmbeddingIndex {
 public:
  explicit EmbeddingIndex(Matrix vectors);

  // The best `count` of `eligible`, best first. `query` has `vectors().stride()` values.
  std::vector<ScoredItem> Search(std::span<const float> query, const ItemSet& eligible,
                                 size_t count) const;

  const Matrix& vectors() const { return vectors_; }

 private:
  Matrix vectors_;
  // [block of 16 items][pair of dimensions][item in the block][2], so that one multiply-add
  // advances many items' sums and no sum is ever reduced across lanes.
  std::vector<int8_t, CacheLineAllocator<int8_t>> codes_;
  std::vector<float> scales_;  // For each item, padded to whole blocks.
};

}  // namespace longtail
