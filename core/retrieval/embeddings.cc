#include "core/retrieval/embeddings.h"

#include <algorithm>

#include "core/base/random.h"

namespace longtail {

Cells GroupForSearch(const Matrix& items, uint64_t seed) {
  constexpr size_t kQueries = 64;
  Cells cells = Cells::Group(items, seed);
  if (cells.size() == 0) return cells;
  const Embeddings trial(items, cells);
  // Histories of unrelated items, which are harder to search for than real ones.
  Random random(seed);
  Matrix queries(kQueries, items.stride());
  for (size_t row = 0; row < kQueries; ++row) {
    Profile profile;
    for (size_t n = 0; n <= row % 8; ++n) {
      profile.items.push_back({.item = ItemIndex{random.Below(items.rows())}, .confidence = 1});
    }
    std::ranges::copy(trial.projection.Project(profile, items), queries[row].begin());
  }
  cells.reach = trial.index.ReachFor(queries);
  return cells;
}

}  // namespace longtail
