#include "core/embedding/factors.h"

#include <algorithm>
#include <cmath>

#include "core/base/kernels.h"
#include "core/base/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/embedding/factors.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace longtail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// One step's vectors. `shares[n]` is ∂z/∂x for the nth item.
template <size_t N>
class Operands {
 public:
  HWY_INLINE Operands(UserIndex user, const std::array<ItemIndex, N>& items,
                      const std::array<float, N>& shares, Factors& factors)
      : shares_(shares), stride_(factors.users.stride()), w_(factors.users[Raw(user)].data()) {
#pragma GCC unroll 4
    for (size_t n = 0; n < N; ++n) {
      h_[n] = factors.items[Raw(items[n])].data();
      biases_[n] = &factors.biases[Raw(items[n])];
    }
  }

  HWY_INLINE float Margin() const {
    auto dot = hn::Zero(kTag);
#pragma GCC unroll 2
    for (size_t k = 0; k < stride_; k += hn::Lanes(kTag)) {
      dot = hn::MulAdd(hn::Load(kTag, w_ + k), Direction(k), dot);
    }
    float z = 0;
#pragma GCC unroll 4
    for (size_t n = 0; n < N; ++n) z += shares_[n] * *biases_[n];
    return z + hn::GetLane(hn::SumOfLanes(kTag, dot));
  }

  HWY_INLINE void Move(float pull, float keep) const {
    const auto kept = hn::Set(kTag, keep);
#pragma GCC unroll 2
    for (size_t k = 0; k < stride_; k += hn::Lanes(kTag)) {
      const auto before = hn::Load(kTag, w_ + k);
      hn::Store(hn::MulAdd(hn::Set(kTag, pull), Direction(k), hn::Mul(kept, before)), kTag, w_ + k);
#pragma GCC unroll 4
      for (size_t n = 0; n < N; ++n) {
        const auto shrunk = hn::Mul(kept, hn::Load(kTag, h_[n] + k));
        hn::Store(hn::MulAdd(hn::Set(kTag, pull * shares_[n]), before, shrunk), kTag, h_[n] + k);
      }
    }
#pragma GCC unroll 4
    for (size_t n = 0; n < N; ++n) *biases_[n] = (keep * *biases_[n]) + (pull * shares_[n]);
  }

 private:
  static constexpr hn::CappedTag<float, kLanes> kTag{};

  HWY_INLINE auto Direction(size_t k) const {
    auto sum = hn::Mul(hn::Set(kTag, shares_[0]), hn::Load(kTag, h_[0] + k));
#pragma GCC unroll 4
    for (size_t n = 1; n < N; ++n) {
      sum = hn::MulAdd(hn::Set(kTag, shares_[n]), hn::Load(kTag, h_[n] + k), sum);
    }
    return sum;
  }

  std::array<float, N> shares_;
  size_t stride_;
  float* w_;
  std::array<float*, N> h_;
  std::array<float*, N> biases_;
};

void DescendKernel(std::span<const Step> steps, const StepRule& given, Factors& factors) {
  const hn::CappedTag<float, kStepsTogether> d;
  const StepRule rule = given;  // A copy, which the stores cannot alias.
  const float lambda = rule.lambda;
  const float keep = 1 - (rule.learning_rate * rule.l2);
  const auto with_operands = [&](const Step& step, auto use) HWY_ATTR {
    if (step.p == step.q) return use(Operands<2>(step.user, {step.i, step.j}, {1, -1}, factors));
    return use(Operands<4>(step.user, {step.i, step.j, step.p, step.q},
                           {1 - lambda, lambda - 1, lambda, -lambda}, factors));
  };
  for (size_t first = 0; first < steps.size(); first += kStepsTogether) {
    const size_t count = std::min(kStepsTogether, steps.size() - first);
    std::array<float, kStepsTogether> values{};  // Margins, and then pulls.
    for (size_t s = 0; s < count; ++s) {
      with_operands(steps[first + s],
                    [&](const auto& operands) HWY_ATTR { values[s] = operands.Margin(); });
    }
    for (size_t s = 0; s < kStepsTogether; s += hn::Lanes(d)) {
      const auto odds = hn::Exp(d, hn::Min(hn::LoadU(d, &values[s]), hn::Set(d, 30)));
      hn::StoreU(hn::Div(hn::Set(d, rule.learning_rate), hn::Add(hn::Set(d, 1), odds)), d,
                 &values[s]);
    }
    for (size_t s = 0; s < count; ++s) {
      const Step& next = steps[std::min(first + kStepsTogether + s, steps.size() - 1)];
      Prefetch(factors.users[Raw(next.user)]);
      Prefetch(factors.items[Raw(next.i)]);
      Prefetch(factors.items[Raw(next.j)]);
      if (lambda > 0) {
        Prefetch(factors.items[Raw(next.p)]);
        Prefetch(factors.items[Raw(next.q)]);
      }
      with_operands(steps[first + s],
                    [&](const auto& operands) HWY_ATTR { operands.Move(values[s], keep); });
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

void Factors::Clear(ItemIndex item) {
  if (Raw(item) >= items.rows()) return;
  std::ranges::fill(items[Raw(item)], 0.0F);
  biases[Raw(item)] = 0;
}

float Factors::Score(UserIndex user, ItemIndex item) const {
  return Dot(users[Raw(user)], items[Raw(item)]) + biases[Raw(item)];
}

}  // namespace longtail
#endif
