#include "core/retrieval/trends.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/top_items.h"

namespace longtail {
namespace {

float Fade(float age, float time_constant) {
  return age > 20 * time_constant ? 0 : std::exp(-age / time_constant);
}

}  // namespace

uint32_t Repeats(const Affinity& affinity, Behavior goal) {
  return std::max<uint32_t>(1, std::min(affinity.Count(goal), affinity.days)) - 1;
}

uint64_t TotalInterest(const Histories& histories) {
  const auto& totals = histories.totals();
  return std::accumulate(totals.begin(), totals.begin() + Raw(Behavior::kPurchase) + 1,
                         uint64_t{0});
}

void Trends::Add(const Profile& profile, Behavior goal) {
  for (const Affinity& affinity : profile.items) {
    if (affinity.confidence <= 0) continue;
    Touch(affinity.item, affinity.first_age, affinity.last_age);
    if (affinity.Count(goal) == 0) continue;
    // Capped, so that one user who repeats without end cannot decide for everyone.
    const uint32_t repeats = std::min(Repeats(affinity, goal), 3U);
    reached_ += 1 + repeats;
    repeated_ += repeats;
    trends_[Raw(affinity.item)].repeat_rate += repeats > 0 ? 1 : 0;
  }
}

void Trends::Finish(const Histories& histories, Behavior goal) {
  const Timeline& timeline = histories.timeline();
  const Micros now = timeline.Position(timeline.latest());
  for (const Action& action : histories.anonymous()) {
    const float age = InDays(now - timeline.Position(action.time));
    if (IsPositive(action.behavior)) Touch(action.item, age, age);
  }

  TopItems order(trends_.size());
  for (uint32_t item = 0; item < trends_.size(); ++item) {
    const ItemTally tally = histories.Tally(ItemIndex{item});
    Trend& trend = trends_[item];
    trend.interest = Interest(tally);
    trend.repeat_rate /= static_cast<float>(tally[Raw(goal)] + 5);
    order.Offer(ItemIndex{item}, trend.Heat());
  }
  for (const ScoredItem& next : std::move(order).Take()) order_.push_back(next.item);
  interest_ = TotalInterest(histories);
}

void Trends::Touch(ItemIndex item, float first_age, float last_age) {
  Trend& trend = trends_[Raw(item)];
  trend.idle = trend.interest++ == 0 ? last_age : std::min(trend.idle, last_age);
  trend.age = std::max(trend.age, first_age);
  trend.hour += Fade(last_age, 1.0F / 24);
  trend.day += Fade(last_age, 1);
  trend.fortnight += Fade(last_age, 14);
}

bool Trends::people_repeat() const { return repeated_ >= 20 && repeated_ * 12 >= reached_; }

}  // namespace longtail
