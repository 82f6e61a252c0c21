#include "core/sim/scorecard.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/top_items.h"

namespace longtail {

void Scorecard::Before(const Scene& scene, Player& player) {
  const Visit& visit = *scene.visit;
  for (const Arrival& arrival : scene.arrivals) {
    chances_.resize(std::max<size_t>(chances_.size(), Raw(arrival.item) + 1));
    exposure_.SetMember(arrival.item, true);
    if (visit.round > warm_up_) waiting_[arrival.item] = visit.time;
  }
  for (const ItemIndex item : scene.departures) {
    exposure_.SetMember(item, false);
    waiting_.erase(item);
  }
  for (const auto [item, chance] : scene.chances) chances_[Raw(item)] = chance;
  greedy_worth_.reset();
  constexpr uint64_t kRoundsPerQuestion = 8;
  if (scene.counts && visit.round % kRoundsPerQuestion == 0) Question(scene, player);
}

void Scorecard::Question(const Scene& scene, Player& player) {
  const Visit& visit = *scene.visit;
  const ItemIndex any = scene.chances[random_.Below(scene.chances.size())].item;
  if (const auto estimate = player.Estimate(visit, any)) {
    recent_.test_squares.Add(std::pow(*estimate - Chance(any), 2));
    const ItemIndex first = player.Propose(visit).value_or(Plan{{any}}).list.at(0);
    recent_.training_squares.Add(
        std::pow(player.Estimate(visit, first).value_or(0) - Chance(first), 2));
  }
  if (const auto distance = rules_.bilinear ? player.Distance(visit, any) : std::nullopt) {
    recent_.distance.Add(*distance);
  }
  if (const auto greedy = visit.round > warm_up_ ? player.Greedy(visit) : std::nullopt) {
    greedy_worth_ = Worth(*greedy);
  }
}

void Scorecard::After(const Scene& scene, std::span<const ItemIndex> list, size_t clicks) {
  if (!scene.counts) return;
  if (!waiting_.empty()) {
    // Items are numbered as they arrive, so the first has waited longest.
    longest_wait_ =
        std::max(longest_wait_.value_or(0), scene.visit->time - waiting_.begin()->second);
  }
  for (const ItemIndex item : list) {
    exposure_.Show(item);
    waiting_.erase(item);
  }
  TopItems top(scene.visit->count);
  for (const auto [item, chance] : scene.chances) top.Offer(item, chance);
  std::vector<ItemIndex> best;
  for (const ScoredItem& next : std::move(top).Take()) best.push_back(next.item);
  const double worth = Worth(list);
  slots_ += static_cast<double>(best.size());
  clicks_ += static_cast<double>(clicks);
  expected_ += worth;
  best_ += Worth(best);
  recent_.reward.Add(worth / static_cast<double>(best.size()));
  if (greedy_worth_) {
    greedy_ += *greedy_worth_;
    instead_ += worth;
  }
}

Checkpoint Scorecard::Take(uint64_t round) {
  const Recent recent = std::exchange(recent_, {});
  Checkpoint checkpoint{.round = round};
  auto& measures = checkpoint.measures;
  measures[kReward] = clicks_ / std::max(slots_, 1.0);
  measures[kExpectedReward] = expected_ / std::max(slots_, 1.0);
  measures[kRecentReward] = recent.reward.mean;
  measures[kRegret] = best_ - expected_;
  measures[kShareOfBest] = best_ > 0 ? expected_ / best_ : 1;
  measures[kGini] = exposure_.Gini();
  measures[kCoverage] = exposure_.Coverage();
  if (recent.training_squares.count > 0) {
    measures[kTrainingError] = std::sqrt(recent.training_squares.mean);
  }
  if (recent.test_squares.count > 0) measures[kTestError] = std::sqrt(recent.test_squares.mean);
  if (recent.distance.count > 0) measures[kParameterError] = recent.distance.mean;
  if (greedy_ > 0) measures[kCost] = 1 - (instead_ / greedy_);
  if (longest_wait_) measures[kLongestWait] = static_cast<double>(*longest_wait_) / kSecond;
  return checkpoint;
}

double Scorecard::Worth(std::span<const ItemIndex> list) const {
  double worth = 0;
  for (size_t position = 0; position < list.size(); ++position) {
    worth += Chance(list[position]) * Attention(position);
  }
  return worth;
}

}  // namespace longtail
