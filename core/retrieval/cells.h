#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/ids.h"
#include "core/base/matrix.h"

namespace longtail {

// Groups items whose vectors are near each other, so that a search can leave most groups out.
struct Cells {
  // With few items, or none, there are no cells, and a search looks at every item.
  static Cells Group(const Matrix& vectors, uint64_t seed);

  // Puts these items, and any that are new, in the cells that are now nearest.
  void Place(const Matrix& vectors, std::vector<ItemIndex> moved);

  // For each cell, about the largest dot product with the query that one of its items has.
  std::vector<float> Promise(std::span<const float> query) const;

  size_t size() const { return spreads.size(); }

  Matrix centers;              // A column for each cell.
  std::vector<float> spreads;  // How far its outermost item is likely to lie, in any one direction.
  std::vector<uint32_t> of_item;
  size_t reach = SIZE_MAX;  // How many items a search for the best 100 needs to look at.
};

}  // namespace longtail
