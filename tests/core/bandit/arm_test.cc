#include "core/bandit/arm.h"

#include <Eigen/LU>

#include "core/bandit/arms.h"
#include "core/bandit/feature_space.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

TEST(Arm, IncrementalUpdatesMatchADirectSolveAsTheContextGrows) {
  constexpr int kSize = 5;
  Random random(6);
  Arm arm({.constant = 6, .others = 2});
  Eigen::MatrixXd a = 2 * Eigen::MatrixXd::Identity(kSize, kSize);
  a(0, 0) = 6;
  Eigen::VectorXd b = Eigen::VectorXd::Zero(kSize);
  const auto widen = [](const std::vector<float>& x) {
    Eigen::VectorXd wide = Eigen::VectorXd::Zero(kSize);
    std::ranges::copy(x, wide.data());
    return wide;
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::vector<float> x = RandomVector(round < 100 ? 3 : kSize, random);
    const double weight = round % 3 == 0 ? 0 : random.Uniform();
    const double reward = x[0] + random.Normal();
    arm.Observe(x, weight, reward);
    if (round % 97 == 0 || round < 120) {
      const std::vector<float> probe = RandomVector(kSize, random);
      const Eigen::MatrixXd inverse = (a + (weight * widen(x) * widen(x).transpose())).inverse();
      const Arm::Estimate estimate = arm.Predict(Context(probe));
      ASSERT_NEAR(estimate.mean, widen(probe).dot(inverse * (b + (reward * widen(x)))), 1e-3);
      ASSERT_NEAR(estimate.variance / widen(probe).dot(inverse * widen(probe)), 1, 1e-3);
    }
    for (size_t r = 0; r < x.size(); ++r) {
      b.data()[r] += reward * x[r];
      for (size_t c = 0; c < x.size(); ++c) a.data()[(r * kSize) + c] += weight * x[r] * x[c];
    }
  }
}

TEST(Arms, EvidenceDecaysUntilTheArmIsEvicted) {
  const std::vector<float> x = {1};
  Arms arms;
  arms.Observe(ItemIndex{1}, x, 10, 5);
  arms.SetEpoch(10);
  arms.Tend(2, 1, 1);
  EXPECT_NEAR(arms.entries().at(0).arm.evidence().b[0], 5 * DecayOver(10), 1e-9);
  arms.SetEpoch(1000);
  arms.Tend(10, 1, 1);
  EXPECT_EQ(arms.size(), 0);
}

TEST(Arms, ThePriorIsLearnedFromHowMuchArmsDiffer) {
  Random random(7);
  Arms arms;
  for (uint32_t item = 0; item < 400; ++item) {
    const double theta = 0.5 * random.Normal();  // A precision of 4.
    arms.Observe(ItemIndex{item}, std::vector<float>{1}, 20,
                 (20 * theta) + (std::sqrt(20) * random.Normal()));
  }
  for (int sweep = 0; sweep < 20; ++sweep) arms.Tend(1000, 1, 1);
  EXPECT_NEAR(arms.state().prior.constant, 4, 0.8);
}

TEST(FeatureSpace, AnOutlierDoesNotFlattenTheOtherNumbers) {
  FeatureSpace features;
  for (int i = 0; i < 1000; ++i) features.Learn({{"age", i == 7 ? 1e30 : 1e6 + (i % 100)}});
  EXPECT_NEAR(features.Encode({{"age", 1e6 + 79}})[1], 1, 0.2);
  EXPECT_EQ(features.Encode({{"age", -1e99}})[1], -3);
}

TEST(FeatureSpace, EachStringThatRecursGetsADimensionUntilTheyAreHashed) {
  FeatureSpace features;
  for (int i = 0; i < 8; ++i) features.Learn({{"device", i % 2 == 0 ? "phone" : "desk"}});
  EXPECT_THAT(features.Encode({{"device", "desk"}}), ElementsAre(1, 0, 1));
  for (int i = 0; i < 5000; ++i) features.Learn({{"city", std::to_string(i % 50)}});
  EXPECT_EQ(features.Encode({{"city", "49"}}).size(), FeatureSpace::kDimensions);
}

TEST(FeatureSpace, AStringOfOneRequestOrOneVisitorGetsNone) {
  FeatureSpace features;
  for (int i = 0; i < 5000; ++i) {
    const int visitor = 1 + (i / 8);
    features.Learn(
        {{"device", "desk"}, {"mail", std::to_string(visitor)}, {"request", std::to_string(i)}},
        visitor);
  }
  EXPECT_THAT(features.Encode({{"device", "desk"}, {"mail", "625"}, {"request", "4999"}}),
              ElementsAre(1, 1));
}

}  // namespace
}  // namespace longtail
