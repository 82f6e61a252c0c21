#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "core/bandit/arms.h"
#include "core/bandit/feature_space.h"
#include "core/bandit/reward_model.h"
#include "core/base/rows.h"
#include "core/base/time.h"

namespace longtail {

// One item in one list, as the bandit saw it when the list was made.
struct Showing {
  ItemIndex item{};
  float log_share = 0;           // From the blend.
  float expected = 0;            // m: the shared model's expected reward in this position.
  float factor = 1;              // By which the arms corrected that.
  float trait_factor = 1;        // The part of that factor which came from its traits' arms.
  std::vector<uint32_t> traits;  // Of the attributes that the request gave it.
  float personal = 0;  // Beside a caller's scores: the slope of `log_share` in PersonalWeight.
};

// How much a visitor's history counts beside the caller's scores. The caller's model may have read
// the same history, or none, so rewards decide: each takes a Newton step of a Poisson regression.
struct PersonalWeight {
  float Get() const;
  // `expected` and `surprise` are in units of the rewards' dispersion.
  void Observe(double slope, double expected, double surprise);

  double estimate = 0.5;
  double information = 0;
};

// What a decision keeps, so that its rewards can be credited whenever they come.
struct Round {
  uint64_t serial = 0;  // Of the decision among the tenant's log entries.
  Micros time = 0;
  std::vector<float> x;
  float context_effect = 1;  // The factor in each m that came from x.
  std::vector<Showing> list;
  uint32_t first_position = 0;  // Of the first showing.
  bool held = false;            // It came during a silence, and its showings were not learned then.
};

// A scenario's served bandit. One model shared by all items expects a reward p from the blend's
// score and the context, and each item's arm learns the factor 1 + θᵀx by which that is wrong.
//
// It learns from rewards alone, since nobody reports a click's absence: a showing counts at once as
// earning nothing, and a reward corrects that when it comes. Not thread-safe.
struct Bandit {
  struct Outlook {
    float shared = 0;  // p
    float factor = 1;  // 1 + θᵀx, times the trait factor.
    float trait_factor = 1;
    float mean = 0;   // p·factor, bent to stay under the largest reward.
    float bound = 0;  // The same for p·(factor + α·sqrt(noise·xᵀA⁻¹x)).
  };

  // What is worked out once for a request.
  struct Occasion {
    Context context;
    float context_effect = 1;
    float width = 0;  // α·sqrt(noise)
  };

  // `exploration` scales α, from 0 to 1.
  Occasion Prepare(const Attributes& context, double exploration) const;
  // `traits` and `log_shares` are for the same items.
  std::vector<Outlook> Predict(std::span<const ItemIndex> items, const Rows<uint32_t>& traits,
                               std::span<const float> log_shares, const Occasion& occasion) const;

  // From 0 to 1: how much is left for all items to share. It falls as the learned prior shows that
  // arms differ widely by context, when they are better left to fit that by themselves.
  float Commonality() const;

  // The variance of rewards about the arms' estimates, for each unit of expected reward.
  double Noise() const;

  // Learns a round's showings, or holds them back if no rewards have been coming.
  void Show(Round& round);

  // Changes the reward of the showing at `position` by `gain`, to `total`. Either may be negative.
  void Reward(const Round& round, size_t position, double gain, double total, Micros now);

  // Silence means that rewards are not wired up, or are held up somewhere, and says nothing about
  // the items. A reward for a held round shows that they flowed from that round on.
  bool hears_rewards() const { return unanswered < kSilence; }

  static constexpr double kSilence = 200;
  static constexpr size_t kMostHeld = 16'384;
  static constexpr Prior kCommonPrior = {.constant = 1e6, .others = 30};

  FeatureSpace features;
  RewardModel shared;
  PersonalWeight personal;
  Arm common{kCommonPrior};  // What the context does to all items alike.
  Arms arms;
  Arms trait_arms;  // For what candidates have in common, so that a new one is not a blank.
  double unanswered = kSilence;  // Rewards expected since the last one came.
  // Fading sums of squared errors and of m. Their ratio is the noise that each arm's regression
  // has.
  double squared_errors = 1;
  double expectation = 1;
  bool has_penalties = false;  // Whether any reward has been negative, so that estimates may be.
  std::deque<Round> held;
  uint64_t forgotten_serial = 0;  // The last held round that there was no room for.

 private:
  void Count(const Round& round);
  void Teach(const Showing& showing, std::span<const float> x, double m, double reward);
  void Age(Micros now);
};

}  // namespace longtail
