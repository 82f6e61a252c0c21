#include "core/ranking/model.h"

#include "core/base/kernels.h"
#include "core/ranking/signals.h"

namespace longtail {

std::vector<float> Model::Rank(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                               std::span<const ItemTally> tallies) const {
  // The fit never meets an empty history, for which the prior means "what is trending".
  const Blend& chosen = blend && !retrieval.profile().items.empty() ? *blend : Blend::Prior();
  std::vector<float> scores = chosen.Score(ComputeSignals(retrieval, candidates, tallies));
  // What people have browsed they often find again by themselves, so showing it adds less. That
  // does not hold where to touch an item is to want it, or where people come back for the same.
  constexpr float kNovelty = 1;
  if (!sources.browses || sources.trends->people_repeat()) return scores;
  for (size_t c = 0; c < scores.size(); ++c) {
    scores[c] += retrieval.Own(candidates[c]) == nullptr ? kNovelty : 0;
  }
  return scores;
}

std::vector<float> Model::PersonalPart(const Retrieval& retrieval,
                                       std::span<const ItemIndex> candidates,
                                       std::span<const ItemTally> tallies) const {
  const Blend& chosen = blend ? *blend : Blend::Prior();
  Matrix signals = ComputeSignals(retrieval, candidates, tallies);
  std::vector<float> scores = chosen.Score(signals);
  ClearPersonalSignals(signals);
  AddScaled(-1, chosen.Score(signals), scores);
  return scores;
}

std::vector<ItemTally> TalliesOf(std::span<const ItemIndex> items, const Histories& histories) {
  std::vector<ItemTally> tallies(items.size());
  for (size_t i = 0; i < items.size(); ++i) tallies[i] = histories.Tally(items[i]);
  return tallies;
}

}  // namespace longtail
