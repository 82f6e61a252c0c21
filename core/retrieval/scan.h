#pragma once

#include <cstdint>
#include <span>

#include "core/base/item_set.h"
#include "core/base/top_items.h"

// The embedding index's arithmetic, compiled for each instruction set and chosen at run time.
namespace longtail {

// Rounds values to integers within ±127, and returns the size of one step.
float Quantize(std::span<const float> values, std::span<int16_t> code);

// Offers each eligible one of `scales.size()` items, with its code's dot product with the query
// times its scale. EmbeddingIndex describes the layout.
void ScanCodes(const int8_t* codes, std::span<const float> scales, const ItemIndex* items,
               std::span<const int16_t> query, const ItemSet& eligible, TopItems& top);

}  // namespace longtail
