#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/moments.h"
#include "core/eval/player.h"

// What a policy would have earned, from decisions that another made.
namespace longtail {

// One slot of one logged list.
struct LoggedRound {
  std::vector<Arrival> arrivals;       // Items that the log had not offered before.
  std::shared_ptr<const Visit> visit;  // With its candidates, and a count that reaches the slot.
  size_t position = 0;
  ItemIndex item{};
  double propensity = 1;
  double reward = 0;
};

struct PolicyValue {
  Interval logged;  // What the logging policy earned.
  Interval replay;  // The mean over rounds in which the policy chose the logged item.
  Interval ips;
  Interval snips;
  Interval doubly_robust;
  Interval gain;  // The doubly robust estimate less the logged mean, round by round.
  uint64_t rounds = 0;
  uint64_t matches = 0;
  double effective_rounds = 0;   // (Σw)² / Σw², for the importance weights w.
  double effective_rewards = 0;  // How many of those the logging policy would have had rewarded.
  double mean_weight = 0;        // Near 1 if the log covers the policy's choices.

  // "better", "worse" or "inconclusive" against the logging policy, and why.
  std::pair<std::string, std::string> Verdict() const;
};

class Estimators {
 public:
  struct Sample {
    double reward = 0;
    double weight = 0;        // The policy's probability of the logged item, over the logger's.
    double logged_guess = 0;  // A model's expected reward for that item.
    double policy_guess = 0;  // The same for the policy's choice.
    bool matched = false;
  };

  void Add(const Sample& sample);
  PolicyValue Value() const;

 private:
  Moments logged_;
  Moments replay_;
  Moments ips_;
  Moments doubly_robust_;
  Moments gain_;
  double w_ = 0;  // Sums of products of weights and rewards.
  double ww_ = 0;
  double wwr_ = 0;
  double wwrr_ = 0;
  double rr_ = 0;
  double sizes_ = 0;  // Σ|r|
};

// Walks a player through a log. As in Li et al. (2011), it learns only from the rounds in which it
// chose the logged item, unless `learns_from_all`.
class Replay {
 public:
  Replay(std::unique_ptr<Player> player, bool learns_from_all)
      : player_(std::move(player)), learns_from_all_(learns_from_all) {}

  absl::Status Add(const LoggedRound& round);
  PolicyValue Value() const { return estimators_.Value(); }

 private:
  // The doubly robust model: the item's mean reward in earlier rounds, shrunk towards the mean of
  // all. It never sees the round that it is asked about, so it adds no bias.
  double Guess(ItemIndex item) const;

  std::unique_ptr<Player> player_;
  bool learns_from_all_;
  Estimators estimators_;
  Moments all_;
  std::vector<Moments> items_;
};

}  // namespace longtail
