#include "core/eval/scoring_player.h"

namespace longtail {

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

}  // namespace longtail
