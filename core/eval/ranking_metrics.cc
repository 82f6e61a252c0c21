#include "core/eval/ranking_metrics.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace longtail {

ListMetrics JudgeList(std::span<const ScoredItem> list, size_t top,
                      std::span<const ItemIndex> answers) {
  const auto discount = [](size_t place) { return 1 / std::log2(static_cast<double>(place + 2)); };
  double hits = 0;
  double precisions = 0;
  double gain = 0;
  for (size_t place = 0; place < list.size(); ++place) {
    if (!std::ranges::binary_search(answers, list[place].item)) continue;
    precisions += ++hits / static_cast<double>(place + 1);
    gain += discount(place);
  }
  const size_t possible = std::min(top, answers.size());
  double best_gain = 0;
  for (size_t place = 0; place < possible; ++place) best_gain += discount(place);
  return {hits / static_cast<double>(top), hits / static_cast<double>(answers.size()),
          precisions / static_cast<double>(possible), gain / best_gain, hits > 0 ? 1.0 : 0.0};
}

std::optional<double> AreaUnderCurve(std::span<const float> scores, const ItemSet& eligible,
                                     std::span<const ItemIndex> answers) {
  std::vector<float> right;
  for (const ItemIndex item : answers) {
    if (eligible.Contains(item)) right.push_back(scores[Raw(item)]);
  }
  if (right.empty() || right.size() == eligible.size()) return std::nullopt;
  // Each answer is compared with every eligible item. Among the answers themselves, that comes to
  // half of all ordered pairs, which are taken off at the end.
  std::vector<float> rivals;
  rivals.reserve(eligible.size());
  for (uint32_t item = 0; item < scores.size(); ++item) {
    if (eligible.Contains(ItemIndex{item})) rivals.push_back(scores[item]);
  }
  double wins = 0;
  for (const float score : right) {
    uint32_t halves = 0;
    for (const float rival : rivals) halves += (rival < score ? 1 : 0) + (rival <= score ? 1 : 0);
    wins += halves / 2.0;
  }
  const auto count = static_cast<double>(right.size());
  return (wins - (count * count / 2)) / (count * (static_cast<double>(rivals.size()) - count));
}

}  // namespace longtail
