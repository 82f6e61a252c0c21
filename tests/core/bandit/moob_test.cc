#include "core/bandit/moob.h"

#include <rapidcheck.h>

#include <numeric>

#include "core/bandit/budget.h"
#include "core/bandit/exposure.h"
#include "core/bandit/reward_model.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

double SortedGini(std::vector<double> counts) {
  std::ranges::sort(counts);
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto n = static_cast<double>(counts.size());
  if (n < 2 || total == 0) return 0;
  double sum = 0;
  for (size_t j = 1; j <= counts.size(); ++j) {
    sum += ((2 * static_cast<double>(j)) - n - 1) * counts[j - 1] / total;
  }
  return sum / (n - 1);
}

TEST(Exposure, GiniMatchesTheFormulaAsShowingsExpireAndMembersChange) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& moves) {
    constexpr size_t kItems = 6;
    constexpr size_t kWindow = 20;
    Exposure exposure(kWindow);
    std::vector<bool> members(kItems);
    std::vector<uint32_t> shown;
    for (const uint8_t move : moves) {
      const uint32_t item = move % kItems;
      if (move % 5 == 0) {
        members[item] = !members[item];
        exposure.SetMember(ItemIndex{item}, members[item]);
      } else {
        shown.push_back(item);
        if (shown.size() > kWindow) shown.erase(shown.begin());
        exposure.Show(ItemIndex{item});
      }
      std::vector<double> counts;
      for (uint32_t other = 0; other < kItems; ++other) {
        if (members[other]) counts.push_back(static_cast<double>(std::ranges::count(shown, other)));
      }
      RC_ASSERT(std::abs(exposure.Gini() - SortedGini(counts)) < 1e-12);
      RC_ASSERT(std::ssize(counts) - static_cast<ptrdiff_t>(exposure.Rank(1)) ==
                std::ranges::count_if(counts, [](double c) { return c > 1; }));
    }
  }));
}

TEST(Moob, BothRulesMatchBruteForce) {
  Random random(8);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<double> counts(12);
    std::vector<Offer> offers(counts.size());
    for (double& count : counts) count = random.Below(6);
    for (size_t a = 0; a < offers.size(); ++a) {
      const auto rank =
          std::ranges::count_if(counts, [&](double other) { return other <= counts[a]; });
      offers[a] = {static_cast<float>(random.Uniform()), static_cast<uint32_t>(counts[a]),
                   static_cast<float>(rank) / 12};
    }
    std::vector<uint32_t> order(offers.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater{}, [&](uint32_t a) { return offers[a].bound; });
    const auto gini_after = [&](uint32_t a) {
      std::vector<double> after = counts;
      ++after[a];
      return std::round(1e9 * SortedGini(after));
    };
    EXPECT_EQ(Select(offers, 1, {.pool = 5}, random).picks[0].offer,
              std::ranges::min(std::span(order).first(5), {}, gini_after));
    EXPECT_EQ(Select(offers, 1, {.price = 0.4F}, random).picks[0].offer,
              std::ranges::max(order, {}, [&](uint32_t a) {
                return offers[a].bound - (0.4F * offers[a].rank);
              }));
  }
}

TEST(Moob, PropensitiesAreTheFrequencies) {
  const std::vector<Offer> offers = {{.bound = 1}, {.bound = 3}, {.bound = 2}, {.bound = 0}};
  Random random(9);
  std::array<double, 4> weighted{};
  constexpr int kDraws = 40'000;
  for (int draw = 0; draw < kDraws; ++draw) {
    const Selection::Pick pick =
        Select(offers, 2, {.random_share = 0.3, .shortlist = 3}, random).picks[0];
    weighted[pick.offer] += 1.0 / pick.propensity / kDraws;
  }
  EXPECT_THAT(weighted,
              ElementsAre(DoubleNear(1, 0.05), DoubleNear(1, 0.05), DoubleNear(1, 0.05), 0));
}

TEST(Budget, FindsThePriceThatSpendsIt) {
  Budget budget;
  for (int list = 0; list < 20'000; ++list) budget.Spend(0.05, 2, 2 * (1 - (budget.Price() / 40)));
  EXPECT_NEAR(budget.Price(), 2, 0.05);
  EXPECT_NEAR(budget.Cost(), 0.05, 0.002);
}

TEST(RewardModel, RecoversPlantedScoreAndPositionEffects) {
  Random random(10);
  RewardModel model;
  for (uint64_t serial = 1; serial < 30'000; ++serial) {
    model.Advance(kStart + static_cast<Micros>(serial), serial);
    for (size_t position = 0; position < 2; ++position) {
      const auto log_share = static_cast<float>(-6 * random.Uniform());
      model.Show(serial, log_share, position, 1);
      if (random.Chance(0.4 * std::exp(log_share / 2) * (position == 0 ? 1 : 0.3))) {
        model.Reward(serial, log_share, position, 1, 1, 0);
      }
    }
  }
  EXPECT_NEAR(model.curve.PositionEffect(1), 0.3, 0.04);
  EXPECT_NEAR(model.curve.Reward(-1), 0.4 * std::exp(-0.5), 0.025);
  EXPECT_NEAR(model.curve.Reward(-5), 0.4 * std::exp(-2.5), 0.008);
}

}  // namespace
}  // namespace longtail
