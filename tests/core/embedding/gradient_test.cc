#include <cmath>
#include <functional>

#include "core/embedding/factors.h"
#include "core/embedding/gbpr.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

constexpr size_t kFactorCount = 20;

double Affine(const Factors& factors, uint32_t user, uint32_t item) {
  double x = factors.biases[item];
  for (size_t k = 0; k < kFactorCount; ++k) {
    x += double{factors.users[user][k]} * factors.items[item][k];
  }
  return x;
}

std::vector<float*> Parameters(Factors& factors) {
  std::vector<float*> all;
  for (float& value : factors.users.values()) all.push_back(&value);
  for (float& value : factors.items.values()) all.push_back(&value);
  for (float& value : factors.biases) all.push_back(&value);
  return all;
}

// A step without L2 must move each parameter by −rate times the slope of ln(1 + exp(−z)).
void ExpectGradientStep(const std::function<double(const Factors&)>& z,
                        const std::function<void(const StepRule&, Factors&)>& step) {
  Random random(3);
  Factors before(kFactorCount);
  before.Grow(3, 4, random);
  for (float* value : Parameters(before)) *value *= 10;
  before.biases = {0.1F, -0.2F, 0.3F, 0};
  Factors after = before;
  step({.lambda = 0.3F, .learning_rate = 0.1F, .l2 = 0}, after);
  const std::vector<float*> old = Parameters(before);
  const std::vector<float*> moved = Parameters(after);
  for (size_t i = 0; i < old.size(); ++i) {
    const float value = *old[i];
    const auto loss_at = [&](float shift) {
      *old[i] = value + shift;
      return std::log1p(std::exp(-z(before)));
    };
    const double slope = (loss_at(0.01F) - loss_at(-0.01F)) / 0.02;
    *old[i] = value;
    ASSERT_NEAR(*moved[i] - value, -0.1 * slope, 1e-5) << "parameter " << i;
  }
}

TEST(Gradient, EbprcStepsFollowItEvenWhenTheirItemsCoincide) {
  ForEachSimdTarget([] {
    for (const uint32_t p : {2U, 0U}) {
      ExpectGradientStep(
          [&](const Factors& f) {
            return (0.3 * (Affine(f, 1, p) - Affine(f, 1, 3))) +
                   (0.7 * (Affine(f, 1, 0) - Affine(f, 1, 1)));
          },
          [&](const StepRule& rule, Factors& f) {
            const Step step{UserIndex{1}, ItemIndex{0}, ItemIndex{1}, ItemIndex{p}, ItemIndex{3}};
            Descend({&step, 1}, rule, f);
          });
    }
  });
}

TEST(Gradient, WithoutAPairTheStepIsPlainBpr) {
  ForEachSimdTarget([] {
    ExpectGradientStep([](const Factors& f) { return Affine(f, 0, 2) - Affine(f, 0, 1); },
                       [](const StepRule& rule, Factors& f) {
                         const Step step{UserIndex{0}, ItemIndex{2}, ItemIndex{1}};
                         Descend({&step, 1}, rule, f);
                       });
  });
}

TEST(Gradient, GbprStepsFollowIt) {
  ExpectGradientStep(
      [](const Factors& f) {
        return (0.8 * (Affine(f, 0, 2) + Affine(f, 1, 2)) / 2) + (0.2 * Affine(f, 0, 2)) -
               Affine(f, 0, 1);
      },
      [](const StepRule& rule, Factors& f) {
        DescendGroup(std::vector{UserIndex{0}, UserIndex{1}}, ItemIndex{2}, ItemIndex{1}, 0.8F,
                     rule, f);
      });
}

TEST(Gradient, L2ShrinksTheParametersOfTheStep) {
  Random random(4);
  Factors plain(kFactorCount);
  plain.Grow(1, 2, random);
  Factors shrunk = plain;
  const float start = plain.users[0][0];
  const Step step{UserIndex{0}, ItemIndex{0}, ItemIndex{1}};
  Descend({&step, 1}, {.learning_rate = 0.1F, .l2 = 0}, plain);
  Descend({&step, 1}, {.learning_rate = 0.1F, .l2 = 0.5F}, shrunk);
  EXPECT_NEAR(shrunk.users[0][0] - plain.users[0][0], -0.05 * start, 1e-7);
}

}  // namespace
}  // namespace longtail
