#pragma once

#include <vector>

#include "core/bandit/moob.h"
#include "core/engine/candidates.h"
#include "core/engine/records.h"

namespace longtail {

// What the blend, and any scores from the caller, make of the candidates.
struct Ranking {
  std::vector<float> log_shares;
  std::vector<float> personal;  // Only beside a caller's scores; see Showing.
};

// The bandit's half of a request. Its steps are called in order, each under the one lock that it
// needs. It borrows its arguments.
class Choice {
 public:
  Choice(const Brief& brief, const Candidates& candidates, Ranking ranking)
      : brief_(brief), candidates_(candidates), ranking_(std::move(ranking)) {}

  // Each candidate's expected reward and upper bound.
  void Appraise(const Bandit& bandit);

  // What showing each would do to the Gini index. `explorer` breaks ties.
  void Price(const Exposure& exposure, Random& explorer);

  // Fills the slots. `seed` decides the random ones.
  void Select(uint64_t seed);

  Decision Record(const Catalog& catalog) const;

 private:
  // Keeps new stock to the slots that it may have, and to the visitors whom it suits.
  void RationNewItems(const Selection& greedy);
  // An expected reward, with the candidate's boosts.
  float Weigh(size_t c, float reward) const;
  // By position-weighted means.
  float ExpectedReward(const Selection& selection) const;
  Explanation Explain(const Selection::Pick& pick) const;

  const Brief& brief_;
  const Candidates& candidates_;
  Ranking ranking_;
  std::vector<Bandit::Outlook> outlooks_;
  float context_effect_ = 1;
  RewardCurve curve_;
  std::vector<Offer> offers_;
  MoobRule rule_;
  float greedy_reward_ = 0;
  Selection selection_;
};

}  // namespace longtail
