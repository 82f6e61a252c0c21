#include "core/embedding/factors.h"

#include <algorithm>
#include <cmath>

#include "core/base/kernels.h"
#include "core/base/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/embedding/factors.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace longtail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// `shares[n]` is ∂z/∂x for `items[n]`.
template <size_t N>
HWY_INLINE void DescendOnce(UserIndex user, const std::array<ItemIndex, N>& items,
                            const std::array<float, N>& shares, const StepRule& rule,
                            Factors& factors) {
  const hn::CappedTag<float, kLanes> d;
  const size_t stride = factors.users.stride();
  float* w = factors.users[Raw(user)].data();
  std::array<float*, N> h{};
  float z = 0;
#pragma GCC unroll 4
  for (size_t n = 0; n < N; ++n) {
    h[n] = factors.items[Raw(items[n])].data();
    z += shares[n] * factors.biases[Raw(items[n])];
  }
  const auto direction = [&](size_t k) HWY_ATTR {
    auto sum = hn::Mul(hn::Set(d, shares[0]), hn::Load(d, h[0] + k));
#pragma GCC unroll 4
    for (size_t n = 1; n < N; ++n) {
      sum = hn::MulAdd(hn::Set(d, shares[n]), hn::Load(d, h[n] + k), sum);
    }
    return sum;
  };
  auto dot = hn::Zero(d);
  for (size_t k = 0; k < stride; k += hn::Lanes(d)) {
    dot = hn::MulAdd(hn::Load(d, w + k), direction(k), dot);
  }
  z += hn::GetLane(hn::SumOfLanes(d, dot));

  const float pull = rule.learning_rate / (1 + std::exp(std::min(z, 30.0F)));
  const float keep = 1 - (rule.learning_rate * rule.l2);
  const auto kept = hn::Set(d, keep);
  for (size_t k = 0; k < stride; k += hn::Lanes(d)) {
    const auto before = hn::Load(d, w + k);
    hn::Store(hn::MulAdd(hn::Set(d, pull), direction(k), hn::Mul(kept, before)), d, w + k);
#pragma GCC unroll 4
    for (size_t n = 0; n < N; ++n) {
      const auto shrunk = hn::Mul(kept, hn::Load(d, h[n] + k));
      hn::Store(hn::MulAdd(hn::Set(d, pull * shares[n]), before, shrunk), d, h[n] + k);
    }
  }
#pragma GCC unroll 4
  for (size_t n = 0; n < N; ++n) {
    float& bias = factors.biases[Raw(items[n])];
    bias = (keep * bias) + (pull * shares[n]);
  }
}

void DescendKernel(std::span<const Step> steps, const StepRule& given, Factors& factors) {
  constexpr size_t kAhead = 4;
  const StepRule rule = given;  // A copy, which the stores cannot alias.
  const float lambda = rule.lambda;
  for (size_t s = 0; s < steps.size(); ++s) {
    const Step& next = steps[std::min(s + kAhead, steps.size() - 1)];
    Prefetch(factors.users[Raw(next.user)]);
    Prefetch(factors.items[Raw(next.i)]);
    Prefetch(factors.items[Raw(next.j)]);
    if (next.p != next.q) {
      Prefetch(factors.items[Raw(next.p)]);
      Prefetch(factors.items[Raw(next.q)]);
    }
    const Step& step = steps[s];
    if (step.p == step.q) {
      DescendOnce<2>(step.user, {step.i, step.j}, {1, -1}, rule, factors);
    } else {
      DescendOnce<4>(step.user, {step.i, step.j, step.p, step.q},
                     {1 - lambda, lambda - 1, lambda, -lambda}, rule, factors);
    }
  }
}

}  // namespace longtail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtail {

HWY_EXPORT(DescendKernel);

void Descend(std::span<const Step> steps, const StepRule& rule, Factors& factors) {
  HWY_DYNAMIC_DISPATCH(DescendKernel)(steps, rule, factors);
}

void Factors::Grow(size_t user_count, size_t item_count, Random& random) {
  const auto grow = [&](Matrix& matrix, size_t rows) {
    const size_t first = matrix.rows();
    matrix.Resize(std::max(first, rows));
    for (size_t row = first; row < rows; ++row) {
      for (float& value : matrix[row].first(count)) {
        value = static_cast<float>((random.Uniform() - 0.5) * 0.1);
      }
    }
  };
  grow(users, user_count);
  grow(items, item_count);
  biases.resize(items.rows());
}

float Factors::Score(UserIndex user, ItemIndex item) const {
  return Dot(users[Raw(user)], items[Raw(item)]) + biases[Raw(item)];
}

}  // namespace longtail
#endif
