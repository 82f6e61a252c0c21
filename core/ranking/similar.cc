#include "core/ranking/similar.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"

namespace longtail {
namespace {

// Over the best candidate's, and so from 0 to 1.
template <typename Signal>
std::vector<float> Relative(std::span<const ItemIndex> candidates, Signal signal) {
  std::vector<float> values(candidates.size());
  float best = 1e-9F;
  for (size_t c = 0; c < values.size(); ++c) {
    values[c] = std::max(0.0F, signal(candidates[c]));
    best = std::max(best, values[c]);
  }
  for (float& value : values) value /= best;
  return values;
}

}  // namespace

Profile SeedProfile(std::span<const ItemIndex> seeds) {
  Profile profile{.days = 1};
  for (const ItemIndex item : seeds) {
    if (!std::ranges::contains(profile.items, item, &Affinity::item)) {
      profile.items.push_back({.item = item, .confidence = 1, .lasting = 1});
    }
  }
  return profile;
}

Neighbors BuildBaskets(const Histories& log, Behavior goal, const std::stop_token& stop) {
  Rows<ItemIndex> baskets;
  std::vector<ItemIndex> basket;
  const auto close = [&] {
    std::ranges::sort(basket);
    if (!basket.empty()) baskets.Append({basket.begin(), std::ranges::unique(basket).begin()});
    basket.clear();
  };
  for (uint32_t user = 0; user < log.users(); ++user) {
    Micros last = 0;
    for (const Action& action : log.Of(UserIndex{user})) {
      if (!Reaches(action.behavior, goal)) continue;
      if (action.time - std::exchange(last, Micros{action.time}) > kHour) close();
      basket.push_back(action.item);
    }
    close();
  }
  return Neighbors::Build(baskets, log.items(), stop);
}

std::vector<float> RankSimilar(const Retrieval& retrieval, Similarity similarity,
                               std::span<const ItemIndex> candidates) {
  const Sources& sources = retrieval.sources();
  absl::flat_hash_map<ItemIndex, float> shared_baskets;
  for (const Affinity& seed : retrieval.profile().items) {
    for (const auto [item, score] : sources.baskets[seed.item].similar) {
      shared_baskets[item] += score;
    }
  }
  const auto together = Relative(candidates, [&](ItemIndex item) { return shared_baskets[item]; });
  const auto company =
      Relative(candidates, [&](ItemIndex item) { return retrieval.CompanyOf(item).any; });
  const auto embedding =
      Relative(candidates, [&](ItemIndex item) { return retrieval.EmbeddingScore(item); });
  const auto traits =
      Relative(candidates, [&](ItemIndex item) { return retrieval.TraitAffinity(item); });
  const auto heat = Relative(
      candidates, [&](ItemIndex item) { return std::log1p((*sources.trends)[item].Heat()); });

  std::vector<float> scores(candidates.size());
  for (size_t c = 0; c < scores.size(); ++c) {
    float score = (4 * together[c]) + (0.3F * company[c]) + (0.2F * embedding[c]);
    if (similarity == Similarity::kAlike) {
      // People who compare items look at both and take one. Where a log shows looking, company that
      // is explained by shared baskets is therefore no sign of likeness.
      const float bought = shared_baskets[candidates[c]];
      const float explained =
          sources.browses
              ? std::min(1.0F, 2.5F * bought / (retrieval.CompanyOf(candidates[c]).any + 1e-6F))
              : 0;
      score = ((company[c] + embedding[c]) * (1 - explained)) + (2 * traits[c]);
    }
    scores[c] = 2 * (score + (0.05F * heat[c]));
  }
  return scores;
}

}  // namespace longtail
