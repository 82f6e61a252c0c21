#include "core/eval/ranking.h"

#include <cmath>

#include "core/bandit/exposure.h"
#include "core/base/top_items.h"

namespace longtail {
namespace {

std::vector<ScoredItem> Best(std::span<const float> scores, const ItemSet& eligible, size_t count) {
  TopItems top(count);
  for (uint32_t item = 0; item < scores.size(); ++item) {
    if (scores[item] > top.threshold() && eligible.Contains(ItemIndex{item})) {
      top.Offer(ItemIndex{item}, scores[item]);
    }
  }
  return std::move(top).Take();
}

}  // namespace

RankingRun EvaluateRanking(Ranker& ranker, const Split& split, const RankingOptions& options,
                           uint64_t seed) {
  ranker.Fit(split, seed);
  RankingRun run;
  const auto judge = [&](Slice slice, std::span<const ScoredItem> list,
                         std::span<const ItemIndex> answers) {
    if (answers.empty()) return;
    const ListMetrics metrics = JudgeList(list, options.top, answers);
    for (size_t m = 0; m < metrics.size(); ++m) run.slices[slice][m].Add(metrics[m]);
  };
  const ItemSet catalog = ItemSet::FirstN(split.items);
  Exposure exposure(SIZE_MAX);
  for (uint32_t item = 0; item < split.items; ++item) exposure.SetMember(ItemIndex{item}, true);
  std::vector<float> scores(split.items);

  for (const auto& [user, answers] : split.cases) {
    ItemSet eligible = catalog;
    ItemSet fresh = catalog;
    for (const Action& action : split.train.Of(user)) {
      fresh.Erase(action.item);
      if (!options.allow_repeats && Reaches(action.behavior, split.goal)) {
        eligible.Erase(action.item);
      }
    }
    std::vector<ItemIndex> touched;
    std::vector<ItemIndex> untouched;
    for (const ItemIndex item : answers) {
      (catalog.Contains(item) && !fresh.Contains(item) ? touched : untouched).push_back(item);
    }

    ranker.Score(user, eligible, options.top, scores);
    const std::vector<ScoredItem> list = Best(scores, eligible, options.top);
    for (const ScoredItem& shown : list) exposure.Show(shown.item);
    judge(kAllAnswers, list, answers);
    judge(kTouchedAnswers, list, touched);
    judge(kUntouchedAnswers, list, untouched);
    if (const auto auc = AreaUnderCurve(scores, eligible, answers)) run.auc.Add(*auc);
    if (untouched.empty()) continue;
    ranker.Score(user, fresh, options.top, scores);
    judge(kDiscovery, Best(scores, fresh, options.top), untouched);
  }
  run.coverage = exposure.Coverage();
  run.gini = exposure.Gini();
  return run;
}

Interval Pool(std::span<const Moments> seeds) {
  Moments means;
  double user_variance =
      0;  // The users are the same for all seeds, so more seeds do not shrink it.
  for (const Moments& seed : seeds) {
    means.Add(seed.mean);
    user_variance += seed.VarianceOfMean() / static_cast<double>(seeds.size());
  }
  return {means.mean, std::hypot(kNormal95 * std::sqrt(user_variance), means.Estimate().margin)};
}

}  // namespace longtail
