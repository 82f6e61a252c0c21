#pragma once

#include "core/embedding/projection.h"
#include "core/retrieval/embedding_index.h"

namespace longtail {

struct Embeddings {
  explicit Embeddings(Matrix items, Cells cells = {})
      : projection(items), index(std::move(items), std::move(cells)) {}

  Projection projection;
  EmbeddingIndex index;
};

// Cells for these vectors, with the reach that searches for visitors like theirs need.
Cells GroupForSearch(const Matrix& items, uint64_t seed);

}  // namespace longtail
