#pragma once

#include <vector>

#include "core/bandit/exposure.h"
#include "core/bandit/moob.h"
#include "core/base/random.h"
#include "core/eval/player.h"

namespace longtail {

// A player that gives each item on offer a bound, and leaves the choice among them to MOOB's rule.
class ScoringPlayer : public Player {
 public:
  absl::Status Stock(std::span<const Arrival> arrivals, std::span<const ItemIndex> departures,
                     Micros now) final;
  absl::StatusOr<Plan> Propose(const Visit& visit) final;
  absl::Status Show(const Visit& visit, std::span<const ItemIndex> list) final;
  absl::Status Hear(std::span<const Reaction> reactions, Micros now) final;

 protected:
  explicit ScoringPlayer(uint64_t seed) : random_(seed) {}

  virtual void Arrive(const Arrival& /*arrival*/) {}
  virtual void Bound(const Visit& /*visit*/, std::span<const ItemIndex> /*items*/,
                     std::span<Offer> /*offers*/) {}
  virtual void Shown(const Visit& /*visit*/, ItemIndex /*item*/) {}
  virtual void Heard(const Reaction& /*reaction*/) {}

  // ln(t + 1) in the t-th round that it learns from.
  double LogTime() const { return std::log(static_cast<double>(rounds_ + 2)); }

  MoobRule rule_;
  double random_share_ = 0;  // Of whole lists.
  Random random_;

 private:
  std::vector<ItemIndex> stock_;
  Exposure exposure_{SIZE_MAX};
  uint64_t rounds_ = 0;
};

}  // namespace longtail
