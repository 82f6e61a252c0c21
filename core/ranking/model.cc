#include "core/ranking/model.h"

#include "core/ranking/signals.h"

namespace longtail {

std::vector<float> Model::Rank(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                               std::span<const ItemTally> tallies) const {
  // The fit never meets an empty history, for which the prior means "what is trending".
  const Blend& chosen = blend && !retrieval.profile().items.empty() ? *blend : Blend::Prior();
  std::vector<float> scores = chosen.Score(ComputeSignals(retrieval, candidates, tallies));
  // What people have touched they often find again by themselves, so showing it adds less. Where
  // they come back for the same things, though, those are what a list is for.
  constexpr float kNovelty = 1;
  if (sources.trends->people_repeat()) return scores;
  for (size_t c = 0; c < scores.size(); ++c) {
    scores[c] += retrieval.Own(candidates[c]) == nullptr ? kNovelty : 0;
  }
  return scores;
}

std::vector<ItemTally> TalliesOf(std::span<const ItemIndex> items, const Histories& histories) {
  std::vector<ItemTally> tallies(items.size());
  for (size_t i = 0; i < items.size(); ++i) tallies[i] = histories.Tally(items[i]);
  return tallies;
}

}  // namespace longtail
