#include "core/ranking/model.h"

#include "core/ranking/signals.h"

namespace longtail {

std::vector<float> Model::Rank(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                               std::span<const ItemTally> tallies) const {
  // The fit never meets an empty history, for which the prior means "what is trending".
  const Blend& chosen = blend && !retrieval.profile().items.empty() ? *blend : Blend::Prior();
  std::vector<float> scores = chosen.Score(ComputeSignals(retrieval, candidates, tallies));
  ToLogShares(scores);
  return scores;
}

std::vector<ItemTally> TalliesOf(std::span<const ItemIndex> items, const Histories& histories) {
  std::vector<ItemTally> tallies;
  tallies.reserve(items.size());
  for (const ItemIndex item : items) tallies.push_back(histories.Tally(item));
  return tallies;
}

}  // namespace longtail
