#include "core/ranking/model.h"

#include "core/ranking/signals.h"

namespace longtail {

std::vector<float> Model::Rank(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                               std::span<const ItemTally> tallies) const {
  // The fit never meets an empty history, for which the prior means "what is trending".
  const Blend& chosen = blend && !retrieval.profile().items.empty() ? *blend : Blend::Prior();
  return chosen.Score(ComputeSignals(retrieval, candidates, tallies));
}

std::vector<ItemTally> TalliesOf(std::span<const ItemIndex> items, const Histories& histories) {
  std::vector<ItemTally> tallies(items.size());
  for (size_t i = 0; i < items.size(); ++i) tallies[i] = histories.Tally(items[i]);
  return tallies;
}

}  // namespace longtail
