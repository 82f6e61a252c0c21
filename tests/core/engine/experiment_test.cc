#include "core/engine/experiment.h"

#include "core/engine/local_engine.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

// People differ widely in how often they come and click, which is what misleads an interval that
// takes each impression for a sample. Returns the second variant's lift in clicks.
Lift ClickLift(uint64_t seed, double true_lift) {
  LocalEngine engine(seed);
  Random random(seed);
  const std::vector<Variant> variants = {{"a", 1, Policy::kExternal}, {"b", 1, Policy::kExternal}};
  engine.Apply(ScenarioUpdate{"default", {.variants = variants}}, kStart).IgnoreError();
  for (int user = 0; user < 300; ++user) {
    const Query query{.visitor = {absl::StrCat(seed, "-", user)}, .candidate_ids = {"x"}};
    const double eagerness = random.Chance(0.3) ? 0.5 : 0.02;
    for (size_t visits = 1 + random.Below(20); visits > 0; --visits) {
      const Decision decision = *engine.Recommend(query, kStart);
      if (!random.Chance(eagerness * (decision.variant == "b" ? 1 + true_lift : 1))) continue;
      engine
          .Apply(EventBatch{{{.behavior = Behavior::kClick, .recommendation_id = decision.id}}},
                 kStart)
          .IgnoreError();
    }
  }
  const std::vector<Cohort> cohorts = engine.tenant().scenarios.Find("default")->Read()->cohorts;
  const auto rate = [&](size_t v) {
    return cohorts[v].RateOf(&Cohort::Cluster::clicks, &Cohort::Cluster::impressions);
  };
  return LiftOver(rate(1), rate(0)).value();
}

TEST(Experiment, InAnAaTestAboutOneIntervalInTwentyMissesZero) {
  int misses = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Lift lift = ClickLift(seed, 0);
    misses += lift.low > 0 || lift.high < 0 ? 1 : 0;
  }
  EXPECT_GE(misses, 3);
  EXPECT_LE(misses, 18);
}

TEST(Experiment, ARealLiftIsFound) {
  const Lift lift = ClickLift(1, -0.7);
  EXPECT_LT(lift.high, 0);
  EXPECT_LT(lift.low, -0.7);
  EXPECT_GT(lift.high, -0.7);
}

TEST(Experiment, VisitorsAreSplitByShare) {
  const std::vector<Variant> variants = {{"a", 9}, {"b", 1}};
  size_t second = 0;
  for (uint64_t visitor = 0; visitor < 10'000; ++visitor) {
    second += AssignVariant(variants, "home", visitor);
  }
  EXPECT_NEAR(second, 1000, 100);
}

}  // namespace
}  // namespace longtail
