#include "core/eval/off_policy.h"

#include <cmath>

namespace longtail {

std::pair<std::string, std::string> PolicyValue::Verdict() const {
  constexpr double kFewestRounds = 100;
  constexpr double kFewestRewards = 30;
  if (effective_rounds < kFewestRounds) return {"inconclusive", "fewer than 100 effective rounds"};
  if (effective_rewards < kFewestRewards) {
    return {"inconclusive", "fewer than 30 effective rewards"};
  }
  if (std::abs(mean_weight - 1) > std::max(0.1, 3 / std::sqrt(effective_rounds))) {
    return {"inconclusive", "the log does not cover the policy's choices"};
  }
  if (gain.low() > 0) return {"better", "the gain's interval is above zero"};
  if (gain.high() < 0) return {"worse", "the gain's interval is below zero"};
  return {"inconclusive", "the gain's interval includes zero"};
}

void Estimators::Add(const Sample& sample) {
  const auto [r, w, logged_guess, policy_guess, matched] = sample;
  const double corrected = policy_guess + (w * (r - logged_guess));
  logged_.Add(r);
  if (matched) replay_.Add(r);
  ips_.Add(w * r);
  doubly_robust_.Add(corrected);
  gain_.Add(corrected - r);
  w_ += w;
  ww_ += w * w;
  wwr_ += w * w * r;
  wwrr_ += w * w * r * r;
  rr_ += r * r;
  sizes_ += std::abs(r);
}

PolicyValue Estimators::Value() const {
  const double n = logged_.count;
  const double wr = ips_.mean * n;
  // With few rewards the samples' own variance is too small, and with none it is zero. So each
  // interval allows for one more reward of the usual size and weight than was seen.
  const double usual_reward = sizes_ > 0 ? rr_ / sizes_ : 1;
  const double usual_weight = w_ > 0 ? ww_ / w_ : n;
  const auto widen = [&](Interval interval, double share) {
    interval.margin = std::hypot(interval.margin, kNormal95 * usual_reward * share);
    return interval;
  };
  const double effective_rounds = w_ / usual_weight;
  const double snips = w_ > 0 ? wr / w_ : 0;
  // By the delta method: Σ w²·(r − estimate)² / (Σw)².
  const double spread =
      std::sqrt(std::max(0.0, wwrr_ - (2 * snips * wwr_) + (snips * snips * ww_)));
  return {
      .logged = widen(logged_.Estimate(), 1 / n),
      .replay = widen(replay_.Estimate(), 1 / (replay_.count + 1)),
      .ips = widen(ips_.Estimate(), usual_weight / n),
      .snips = w_ > 0 ? widen({snips, kNormal95 * spread / w_}, usual_weight / w_) : widen({}, 1),
      .doubly_robust = widen(doubly_robust_.Estimate(), usual_weight / n),
      .gain = widen(gain_.Estimate(), usual_weight / n),
      .rounds = static_cast<uint64_t>(n),
      .matches = static_cast<uint64_t>(replay_.count),
      .effective_rounds = effective_rounds,
      .effective_rewards = effective_rounds * sizes_ / n / usual_reward,
      .mean_weight = w_ / n};
}

absl::Status Replay::Add(const LoggedRound& round) {
  const Visit& visit = *round.visit;
  RETURN_IF_ERROR(player_->Stock(round.arrivals, {}, visit.time));
  for (const Arrival& arrival : round.arrivals) {
    items_.resize(std::max<size_t>(items_.size(), Raw(arrival.item) + 1));
  }
  ASSIGN_OR_RETURN(const Plan plan, player_->Propose(visit));
  if (plan.list.size() <= round.position) {
    return Invalid("position ", round.position + 1, " is past the number of items on offer");
  }

  const ItemIndex intended = plan.intended[round.position];
  const double each = plan.random_share / static_cast<double>(visit.candidates.size());
  const double probability = each + (intended == round.item ? 1 - plan.random_share : 0);
  double policy_guess = (1 - plan.random_share) * Guess(intended);
  for (const ItemIndex item : visit.candidates) policy_guess += each * Guess(item);
  const bool matched = plan.list[round.position] == round.item;
  estimators_.Add(
      {round.reward, probability / round.propensity, Guess(round.item), policy_guess, matched});
  all_.Add(round.reward);
  items_[Raw(round.item)].Add(round.reward);

  if (!matched && !learns_from_all_) return absl::OkStatus();
  RETURN_IF_ERROR(player_->Show(visit, {&round.item, 1}));
  if (round.reward == 0) return absl::OkStatus();
  const Reaction reaction{
      .visit = round.visit, .item = round.item, .time = visit.time, .reward = round.reward};
  return player_->Hear({&reaction, 1}, visit.time);
}

double Replay::Guess(ItemIndex item) const {
  constexpr double kShrinkage = 100;
  const Moments& own = items_[Raw(item)];
  return ((own.mean * own.count) + (kShrinkage * all_.mean)) / (own.count + kShrinkage);
}

}  // namespace longtail
