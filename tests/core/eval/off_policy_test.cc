#include "core/eval/off_policy.h"

#include "tests/core/support.h"

namespace longtail {
namespace {

// Three items with these click rates, logged with these propensities.
constexpr std::array kRates = {0.5, 0.1, 0.3};
constexpr std::array kPropensities = {0.2, 0.7, 0.1};

PolicyValue Replayed(std::string_view policy, uint64_t rounds, uint64_t seed) {
  Spec spec = SpecOf(policy);
  Replay replay(*MakePlayer(spec, seed), false);
  Random random(seed + 1000);
  for (uint64_t r = 0; r < rounds; ++r) {
    const double draw = random.Uniform();
    const uint32_t item = (draw > 0.2 ? 1 : 0) + (draw > 0.9 ? 1 : 0);
    LoggedRound round{.visit = std::make_shared<Visit>(
                          Visit{.round = r,
                                .time = kStart,
                                .x = {1},
                                .candidates = {ItemIndex{0}, ItemIndex{1}, ItemIndex{2}}}),
                      .item = ItemIndex{item},
                      .propensity = kPropensities[item],
                      .reward = random.Chance(kRates[item]) ? 1.0 : 0.0};
    if (r == 0) round.arrivals = {{ItemIndex{0}}, {ItemIndex{1}}, {ItemIndex{2}}};
    EXPECT_TRUE(replay.Add(round).ok());
  }
  return replay.Value();
}

TEST(OffPolicy, EstimatorsMatchValuesWorkedOutByHand) {
  Estimators estimators;
  estimators.Add(
      {.reward = 1, .weight = 2, .logged_guess = 0.5, .policy_guess = 0.5, .matched = true});
  estimators.Add(
      {.reward = 0, .weight = 4, .logged_guess = 0.25, .policy_guess = 0.25, .matched = true});
  estimators.Add({.reward = 1, .weight = 0, .logged_guess = 0.5, .policy_guess = 0.75});
  const PolicyValue value = estimators.Value();
  EXPECT_DOUBLE_EQ(value.replay.mean, 0.5);
  EXPECT_DOUBLE_EQ(value.ips.mean, 2.0 / 3);
  EXPECT_DOUBLE_EQ(value.snips.mean, 2.0 / 6);
  EXPECT_DOUBLE_EQ(value.doubly_robust.mean, (1.5 - 0.75 + 0.75) / 3);
  EXPECT_DOUBLE_EQ(value.effective_rounds, 36.0 / 20);
}

TEST(OffPolicy, IntervalsCoverTheKnownTruthAsOftenAsTheyClaim) {
  for (const auto& [policy, truth] : {std::pair{"fixed", 0.5}, {"random", 0.3}}) {
    for (const auto estimator :
         {&PolicyValue::ips, &PolicyValue::snips, &PolicyValue::doubly_robust}) {
      int covered = 0;
      for (uint64_t seed = 0; seed < 100; ++seed) {
        const Interval interval = Replayed(policy, 500, seed).*estimator;
        covered += interval.low() <= truth && truth <= interval.high() ? 1 : 0;
        EXPECT_LT(interval.margin, 0.16);
      }
      EXPECT_GE(covered, 89) << policy;
    }
  }
}

TEST(OffPolicy, TheVerdictWaitsForEvidence) {
  EXPECT_EQ(Replayed("linucb", 150, 1).Verdict().first, "inconclusive");
  for (const char* policy : {"linucb:alpha=1", "served-linucb"}) {
    const PolicyValue value = Replayed(policy, 10'000, 1);
    EXPECT_EQ(value.Verdict().first, "better");
    EXPECT_NEAR(value.doubly_robust.mean, 0.5, 0.04) << policy;
  }
}

}  // namespace
}  // namespace longtail
