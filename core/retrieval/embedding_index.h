#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/item_set.h"
#include "core/base/matrix.h"
#include "core/base/top_items.h"
#include "core/retrieval/cells.h"

namespace longtail {

// Finds the items with the largest dot product: a scan of int8 copies, cell by cell from the most
// promising, whose best are scored again in float. Immutable.
class EmbeddingIndex {
 public:
  // `cells` has every item, or none.
  explicit EmbeddingIndex(Matrix vectors, Cells cells = {});

  // The best `count` of `eligible` within the cells' reach, best first. `query` has
  // `vectors().stride()` values.
  std::vector<ScoredItem> Search(std::span<const float> query, const ItemSet& eligible,
                                 size_t count) const;

  // The reach that would find 96% of these queries' best 100.
  size_t ReachFor(const Matrix& queries) const;

  const Matrix& vectors() const { return vectors_; }

 private:
  std::vector<ScoredItem> Search(std::span<const float> query, const ItemSet& eligible,
                                 size_t count, double reach) const;
  void Scan(std::span<const float> query, const ItemSet& eligible, double reach,
            TopItems& top) const;

  Matrix vectors_;
  Cells cells_;
  // Items have slots in the order of their cells, each of which is padded to whole blocks of 16.
  std::vector<uint32_t> starts_;  // Each cell's first slot, and then the end.
  std::vector<ItemIndex> items_;
  std::vector<float> scales_;
  // [block][pair of dimensions][slot in the block][2], so that one multiply-add advances many
  // items' sums and no sum is ever reduced across lanes.
  std::vector<int8_t, CacheLineAllocator<int8_t>> codes_;
};

}  // namespace longtail
