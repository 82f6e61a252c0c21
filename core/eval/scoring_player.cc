#include "core/eval/scoring_player.h"

#include <algorithm>
#include <cmath>

#include "core/eval/linear_players.h"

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

absl::Status ScoringPlayer::Stock(std::span<const Arrival> arrivals,
                                  std::span<const ItemIndex> departures, Micros /*now*/) {
  for (const Arrival& arrival : arrivals) {
    stock_.push_back(arrival.item);
    exposure_.SetMember(arrival.item, true);
    Arrive(arrival);
  }
  for (const ItemIndex item : departures) {
    std::erase(stock_, item);
    exposure_.SetMember(item, false);
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> ScoringPlayer::Propose(const Visit& visit) {
  const std::vector<ItemIndex>& items = visit.candidates.empty() ? stock_ : visit.candidates;
  std::vector<Offer> offers(items.size());
  const float per_member = 1 / static_cast<float>(exposure_.members());
  for (size_t i = 0; i < items.size(); ++i) {
    offers[i].shown = exposure_.Count(items[i]);
    offers[i].rank = static_cast<float>(exposure_.Rank(offers[i].shown)) * per_member;
  }
  Bound(visit, items, offers);
  const auto choose = [&](const MoobRule& rule) {
    std::vector<ItemIndex> list;
    for (const Selection::Pick& pick : Select(offers, visit.count, rule, random_).picks) {
      list.push_back(items[pick.offer]);
    }
    return list;
  };
  Plan plan{.intended = choose(rule_), .random_share = random_share_};
  plan.list = plan.intended;
  if (random_.Chance(random_share_)) {
    for (Offer& offer : offers) offer.bound = static_cast<float>(random_.Uniform());
    plan.list = choose({});
  }
  return plan;
}

absl::Status ScoringPlayer::Show(const Visit& visit, std::span<const ItemIndex> list) {
  ++rounds_;
  for (const ItemIndex item : list) {
    exposure_.Show(item);
    Shown(visit, item);
  }
  return absl::OkStatus();
}

absl::Status ScoringPlayer::Hear(std::span<const Reaction> reactions, Micros /*now*/) {
  for (const Reaction& reaction : reactions) Heard(reaction);
  return absl::OkStatus();
}

std::unique_ptr<Player> MakePlainPlayer(Spec& spec, uint64_t seed) {
  if (spec.name() == "trending") return std::make_unique<Trending>(spec, seed);
  return std::make_unique<Unlearning>(seed, spec.name() == "random" ? 1 : 0);
}

}  // namespace longtail
