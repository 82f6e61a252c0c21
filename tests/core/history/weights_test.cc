#include "core/history/weights.h"

#include <cmath>

#include "core/history/profile.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

using enum Behavior;

void Repeat(Histories& log, uint32_t user, Behavior behavior, uint32_t times) {
  for (uint32_t i = 0; i < times; ++i) log.Add(UserIndex{user}, {kStart, behavior, ItemIndex{i}});
}

TEST(Weights, OrderWeightsAreThePapers) {
  PerBehavior<bool> used{};
  for (const Behavior behavior : {kPurchase, kCart, kFavorite, kCartRemove}) {
    used[Raw(behavior)] = true;
  }
  const BehaviorWeights weights = OrderWeights(used);
  EXPECT_NEAR(weights[Raw(kPurchase)], 0.5175, 1e-4);
  EXPECT_NEAR(weights[Raw(kCart)], 0.4312, 1e-4);
  EXPECT_NEAR(weights[Raw(kFavorite)], 0.3080, 1e-4);
  EXPECT_NEAR(weights[Raw(kCartRemove)], -0.2567, 1e-4);
}

TEST(Weights, EntropyFavoursTheRareBehaviourButServedWeightsKeepTheOrder) {
  Histories log;
  Repeat(log, 0, kPurchase, 1);  // Scaled, purchases are (0, ½, ½), and carts (1, 0, 0).
  Repeat(log, 1, kPurchase, 3);
  Repeat(log, 2, kPurchase, 3);
  Repeat(log, 0, kCart, 2);
  const DerivedWeights weights = DeriveWeights(log);
  const double purchase = 1 - (std::log(2) / std::log(3));
  EXPECT_NEAR(weights.entropy[Raw(kPurchase)], purchase / (1 + purchase), 1e-9);
  EXPECT_NEAR(weights.combined[Raw(kCart)], 1 / (1 + (1.2 * purchase)), 1e-9);
  EXPECT_GT(weights.served[Raw(kPurchase)], weights.served[Raw(kCart)]);
  EXPECT_GT(weights.served[Raw(kPurchase)] + weights.served[Raw(kCartRemove)], 0);
}

TEST(Weights, OneUserFallsBackToTheOrder) {
  Histories log;
  Repeat(log, 0, kPurchase, 1);
  Repeat(log, 0, kCart, 4);
  EXPECT_EQ(DeriveWeights(log).combined, DeriveWeights(log).order);
}

TEST(Profile, ConfidenceDecaysWithAge) {
  Histories log;
  log.Add(UserIndex{0}, {kStart + (3 * kHour), kPurchase, ItemIndex{7}});
  log.Add(UserIndex{0}, {kStart, kCart, ItemIndex{7}});
  const Confidence confidence{.weights = {0, 0, 0, 0.8, 1}, .tau = kHour};
  const Profile profile =
      Summarize(log.Of(UserIndex{0}), confidence, log.timeline(), kStart + (4 * kHour));
  ASSERT_EQ(profile.items.size(), 1);
  EXPECT_NEAR(profile.items[0].confidence, (0.8 / 5) + (1.0 / 2), 1e-5);
}

TEST(Histories, AFloodOfViewsIsCappedAndKeepsThePurchase) {
  Histories log;
  log.Add(UserIndex{0}, {kStart, kPurchase, ItemIndex{9}});
  for (int i = 0; i < 20'000; ++i) log.Add(UserIndex{0}, {kStart + i, kView, ItemIndex{1}});
  EXPECT_LE(log.Of(UserIndex{0}).size(), Histories::kUserCap);
  EXPECT_EQ(log.Of(UserIndex{0})[0].item, ItemIndex{9});
  EXPECT_EQ(Interest(log.Tally(ItemIndex{1})), 1);
}

}  // namespace
}  // namespace longtail
