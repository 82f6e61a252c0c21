#include "core/retrieval/trends.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/top_items.h"

namespace longtail {
namespace {

float Fade(float age, float time_constant) {
  return age > 20 * time_constant ? 0 : std::exp(-age / time_constant);
}

std::vector<Micros> LatestTimes(const Histories& histories, size_t count) {
  std::vector<Micros> times;  // A heap, with the oldest on top.
  ForEachAction(histories, [&](const Action& action) {
    if (times.size() == count) {
      if (action.time <= times.front()) return;
      std::ranges::pop_heap(times, std::greater{});
      times.pop_back();
    }
    times.push_back(action.time);
    std::ranges::push_heap(times, std::greater{});
  });
  return times;
}

}  // namespace

uint32_t Repeats(const Affinity& affinity, Behavior goal) {
  return std::max<uint32_t>(1, std::min(affinity.Count(goal), affinity.days)) - 1;
}

// An old log is all that is known until enough has happened since, and then it is old: last year's
// best sellers must not hide today's, however many events they have.
Trends::Trends(const Histories& histories) : trends_(histories.items()) {
  constexpr int32_t kLongGap = 15;  // Days. Shops close for up to two weeks.
  constexpr size_t kEnoughSince = 200;
  constexpr float kLongest = 365;
  const Timeline& timeline = histories.timeline();
  std::vector<Micros> latest;
  for (const auto [before, after] : timeline.days() | std::views::pairwise) {
    if (after - before <= kLongGap) continue;
    if (latest.empty()) latest = LatestTimes(histories, kEnoughSince);
    const Micros end = after * kDay;
    const auto since = std::ranges::count_if(latest, [&](Micros time) { return time >= end; });
    const float trust = static_cast<float>(since) / kEnoughSince;
    gaps_.push_back({InDays(timeline.Position(timeline.latest()) - timeline.Position(end)),
                     trust * trust * std::min(kLongest, static_cast<float>(after - before - 1))});
  }
}

void Trends::Add(const Profile& profile, Behavior goal, Behavior consuming) {
  for (const Affinity& affinity : profile.items) {
    if (affinity.confidence <= 0) continue;
    Touch(affinity.item, affinity.first_age, affinity.last_age);
    trends_[Raw(affinity.item)].repeat_rate += Repeats(affinity, goal) > 0 ? 1 : 0;
    if (affinity.Count(consuming) == 0) continue;
    // Capped, so that one user who repeats without end cannot decide for everyone.
    const uint32_t repeats = std::min(Repeats(affinity, consuming), 3U);
    reached_ += 1 + repeats;
    repeated_ += repeats;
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
  float age = last_age;
  for (const Gap& gap : gaps_) age += last_age > gap.age ? gap.days : 0;
  trend.hour += Fade(age, 1.0F / 24);
  trend.day += Fade(age, 1);
  trend.fortnight += Fade(age, 14);
}

bool Trends::people_repeat() const { return repeated_ >= 20 && repeated_ * 12 >= reached_; }

}  // namespace longtail
