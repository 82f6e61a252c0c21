#include "core/ranking/signals.h"

#include <algorithm>
#include <cmath>

#include "core/base/kernels.h"

namespace longtail {
namespace {

using Row = std::span<float>;

// The five positive behaviours from `first` on, and then the negative ones together.
template <typename Count>
void FillCounts(const PerBehavior<Count>& counts, Signal first, Row row) {
  constexpr size_t kRefusals = Raw(Behavior::kPurchase) + 1;
  uint32_t refusals = 0;
  for (size_t b = kRefusals; b < kBehaviors; ++b) refusals += counts[b];
#pragma GCC unroll 5
  for (size_t b = 0; b < kRefusals; ++b) row[first + b] = static_cast<float>(counts[b]);
  row[first + kRefusals] = static_cast<float>(refusals);
}

void FillOwn(const Affinity& own, const Profile& profile, Row row) {
  FillCounts(own.counts, kOwnViews, row);
  const auto days = static_cast<float>(own.days);
  row[kOwnAny] = 1;
  row[kOwnConfidence] = 10 * std::max(own.confidence, 0.0F);
  row[kOwnImmediate] = 10 * std::max(own.immediate, 0.0F);
  row[kOwnLasting] = 3 * std::max(own.lasting, 0.0F);
  row[kOwnLastAge] = own.last_age;
  row[kOwnFirstAge] = own.first_age;
  row[kOwnDays] = days - 1;
  row[kOwnDaysAgo] = own.days_ago;
  row[kOwnShareOfDays] = 4 * days / static_cast<float>(profile.days + 1);
  row[kOwnPlace] = 8 / static_cast<float>(1 + (&own - profile.items.data()));
  // Time since the last visit to the item, in the user's usual gaps between such visits.
  row[kOwnOverdue] = own.last_age * (days - 1) / (own.first_age - own.last_age + 1);
}

void FillItem(const Trend& trend, const ItemTally& tally, Behavior goal, Row row) {
  FillCounts(tally, kItemViews, row);
  const uint32_t interest = Interest(tally);
  const auto since = static_cast<float>(interest - std::min(interest, trend.interest));
  row[kItemHour] = trend.hour + since;
  row[kItemDay] = trend.day + since;
  row[kItemFortnight] = trend.fortnight + since;
  row[kItemRepeatRate] = 8 * trend.repeat_rate;
  row[kItemConversion] =
      16 * static_cast<float>(tally[Raw(goal)]) / static_cast<float>(interest + 10);
  row[kItemAge] = trend.age;
  row[kItemIdle] = since > 0 ? 0 : trend.idle;
}

void FillTraits(const Retrieval& retrieval, ItemIndex item, Row row) {
  const Traits& traits = *retrieval.sources().traits;
  const auto own = traits.Of(item);
  if (own.empty()) return;
  row[kTraitAffinity] = 4 * retrieval.TraitAffinity(item);
  for (const uint32_t trait : own) row[kTraitAppeal] += traits[trait].appeal;
  row[kTraitAppeal] /= static_cast<float>(own.size());
}

std::array<float, kSignals> UserSignals(const Profile& profile, Behavior goal) {
  std::array<float, kSignals> row{};
  for (const Affinity& affinity : profile.items) {
    const bool reached = affinity.Reached(goal) > 0;
    row[kUserGoals] += reached ? 1 : 0;
    row[kUserRepeatRate] += Repeats(affinity, goal) > 0 ? 1 : 0;
    row[kUserOpenCarts] += !reached && affinity.Count(Behavior::kCart) > 0 ? 1 : 0;
  }
  row[kUserItems] = static_cast<float>(profile.items.size());
  row[kUserIdle] = profile.items.empty() ? 0 : profile.items.front().last_age;
  row[kUserDays] = static_cast<float>(profile.days);
  row[kUserRepeatRate] *= 8 / (row[kUserGoals] + 2);
  return row;
}

void FillEmbedding(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                   Matrix& signals) {
  float sum = 0;
  float squares = 0;
  for (size_t c = 0; c < candidates.size(); ++c) {
    const float score = retrieval.EmbeddingScore(candidates[c]);
    signals[c][kEmbedding] = score;
    sum += score;
    squares += score * score;
  }
  const float mean = sum / static_cast<float>(candidates.size());
  const float variance = (squares / static_cast<float>(candidates.size())) - (mean * mean);
  const float scale = 1 / std::sqrt(std::max(variance, 0.0F) + 0.01F);
  for (size_t c = 0; c < candidates.size(); ++c) {
    signals[c][kRelativeEmbedding] = (signals[c][kEmbedding] - mean) * scale;
  }
}

}  // namespace

Matrix ComputeSignals(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                      std::span<const ItemTally> tallies) {
  const Sources& sources = retrieval.sources();
  const auto user = UserSignals(retrieval.profile(), sources.goal);
  Company best = {1e-6F, 1e-6F, 1e-6F};
  for (const ItemIndex item : candidates) {
    __builtin_prefetch(&(*sources.trends)[item]);
    retrieval.PrefetchEmbedding(item);
    const Company company = retrieval.CompanyOf(item);
    best = {std::max(best.any, company.any), std::max(best.goal, company.goal),
            std::max(best.recent, company.recent)};
  }
  const Company relative = {8 / best.any, 8 / best.goal, 8 / best.recent};

  Matrix signals(candidates.size(), kSignals);
  const Trends& trends = *sources.trends;
  const bool any_traits = sources.traits->size() > 0;
  for (size_t c = 0; c < candidates.size(); ++c) {
    const ItemIndex item = candidates[c];
    const Row row = signals[c];
    std::copy(user.begin() + kUserItems, user.end(), row.begin() + kUserItems);
    if (const Affinity* own = retrieval.Own(item)) FillOwn(*own, retrieval.profile(), row);
    const Company company = retrieval.CompanyOf(item);
    row[kCompanyAny] = 20 * company.any;
    row[kCompanyGoal] = 20 * company.goal;
    row[kCompanyRecent] = 20 * company.recent;
    row[kCompanyVotes] = company.votes;
    row[kRelativeAny] = relative.any * company.any;
    row[kRelativeGoal] = relative.goal * company.goal;
    row[kRelativeRecent] = relative.recent * company.recent;
    FillItem(trends[item], tallies[c], sources.goal, row);
    if (any_traits) FillTraits(retrieval, item, row);
  }
  Log1p(signals.values());
  for (size_t c = 0; c < candidates.size(); ++c) signals[c][kConstant] = 1;
  FillEmbedding(retrieval, candidates, signals);
  return signals;
}

void ClearPersonalSignals(Matrix& signals) {
  for (size_t c = 0; c < signals.rows(); ++c) {
    std::ranges::fill(signals[c].subspan(kOwnViews, kItemViews - kOwnViews), 0.0F);
    signals[c][kTraitAffinity] = 0;
  }
}

}  // namespace longtail
