#include "core/eval/plain_players.h"

#include <algorithm>
#include <cmath>

#include "core/eval/scoring_player.h"

namespace longtail {
namespace {

// With no bounds, the order on offer stands.
class Unlearning : public ScoringPlayer {
 public:
  Unlearning(uint64_t seed, double random_share) : ScoringPlayer(seed) {
    random_share_ = random_share;
  }
};

// By recent interest from anyone, in lists or not.
class Trending : public ScoringPlayer {
 public:
  Trending(Spec& spec, uint64_t seed)
      : ScoringPlayer(seed), memory_(spec.Number("hours", 3, 0.01, 1e6) * kHour) {}

 private:
  // Each item has ln Σ exp(time / memory), which orders them as their decayed counts would.
  void Arrive(const Arrival& arrival) override {
    heat_.resize(std::max<size_t>(heat_.size(), Raw(arrival.item) + 1), -1e30);
  }

  void Bound(const Visit& visit, std::span<const ItemIndex> items,
             std::span<Offer> offers) override {
    for (size_t i = 0; i < items.size(); ++i) {
      offers[i].bound =
          static_cast<float>(heat_[Raw(items[i])] - (static_cast<double>(visit.time) / memory_));
    }
  }

  void Heard(const Reaction& reaction) override {
    const double now = static_cast<double>(reaction.time) / memory_;
    double& heat = heat_[Raw(reaction.item)];
    heat = std::max(heat, now) + std::log1p(std::exp(-std::abs(heat - now)));
  }

  double memory_;
  std::vector<double> heat_;
};

}  // namespace

std::unique_ptr<Player> MakePlainPlayer(Spec& spec, uint64_t seed) {
  if (spec.name() == "trending") return std::make_unique<Trending>(spec, seed);
  return std::make_unique<Unlearning>(seed, spec.name() == "random" ? 1 : 0);
}

}  // namespace longtail
