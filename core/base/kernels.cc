#include "core/base/kernels.h"

#include <algorithm>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/base/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace longtail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kLanes>;

HWY_INLINE float DotKernel(const float* a, const float* b, size_t n) {
  const Floats d;
  const size_t lanes = hn::Lanes(d);
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  size_t i = 0;
  // Four sums at a time hide the latency of a multiply-add.
  for (auto third = even, fourth = even; i + (4 * lanes) <= n;) {
    even = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), even);
    odd = hn::MulAdd(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes), odd);
    i += 2 * lanes;
    third = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), third);
    fourth = hn::MulAdd(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes), fourth);
    i += 2 * lanes;
    if (i + (4 * lanes) > n) even = hn::Add(even, hn::Add(third, fourth));
  }
  for (; i + (2 * lanes) <= n; i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), even);
    odd = hn::MulAdd(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes), odd);
  }
  if (i + lanes <= n) {
    even = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), even);
    i += lanes;
  }
  float sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

HWY_INLINE void AddScaledKernel(float scale, const float* x, float* y, size_t n) {
  const Floats d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= n; i += hn::Lanes(d)) {
    hn::StoreU(hn::MulAdd(hn::Set(d, scale), hn::LoadU(d, x + i), hn::LoadU(d, y + i)), d, y + i);
  }
  for (; i < n; ++i) y[i] += scale * x[i];
}

void AddOuterKernel(float scale, const float* x, float* row, size_t n) {
  for (size_t r = 0; r < n; row += ++r) AddScaledKernel(scale * x[r], x, row, r + 1);
}

void MultiplySymmetricKernel(const float* row, const float* x, float* out, size_t n) {
  std::fill_n(out, n, 0);
  const float* first = row;
  // Apart, since a vector load just after a scalar store to the same place is slow.
  for (size_t r = 0; r < n; row += ++r) AddScaledKernel(x[r], row, out, r);
  for (size_t r = 0; r < n; first += ++r) out[r] += DotKernel(first, x, r + 1);
}

size_t LargestSumKernel(const float* a, const float* b, size_t n) {
  const Floats d;
  const auto sum = [&](size_t i)
                       HWY_ATTR { return hn::Add(hn::LoadU(d, a + i), hn::LoadU(d, b + i)); };
  auto largest = sum(0);
  for (size_t i = 0; i < n; i += hn::Lanes(d)) largest = hn::Max(largest, sum(i));
  largest = hn::MaxOfLanes(d, largest);
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    const intptr_t lane = hn::FindFirstTrue(d, hn::Eq(sum(i), largest));
    if (lane >= 0) return i + lane;
  }
  return 0;
}

// With 1 + v = 2^e·m and s = (m − 1)/(m + 1) ≤ 1/3: ln(1 + v) = e·ln 2 + 2·(s + s³/3 + s⁵/5 + …).
void Log1pKernel(float* values, size_t n) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  const auto one = hn::Set(d, 1.0F);
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    const auto bits = hn::BitCast(di, hn::Add(hn::LoadU(d, values + i), one));
    const auto e = hn::ConvertTo(d, hn::Sub(hn::ShiftRight<23>(bits), hn::Set(di, 127)));
    const auto m = hn::Or(hn::BitCast(d, hn::And(bits, hn::Set(di, 0x7fffff))), one);
    const auto s = hn::Div(hn::Sub(m, one), hn::Add(m, one));
    const auto s2 = hn::Mul(s, s);
    auto series = hn::MulAdd(s2, hn::Set(d, 2.0F / 7), hn::Set(d, 2.0F / 5));
    series = hn::MulAdd(s2, series, hn::Set(d, 2.0F / 3));
    series = hn::MulAdd(s2, series, hn::Set(d, 2.0F));
    const auto whole = hn::Mul(e, hn::Set(d, std::numbers::ln2_v<float>));
    hn::StoreU(hn::MulAdd(s, series, whole), d, values + i);
  }
}

void ClampAndWeighKernel(const float* floors, const float* weights, Matrix& matrix, float* dots) {
  const Floats d;
  const size_t rows = matrix.rows();
  const size_t stride = matrix.stride();
  for (size_t r = 0; r < rows; ++r) {
    float* row = matrix[r].data();
    auto sum = hn::Zero(d);
    for (size_t c = 0; c < stride; c += hn::Lanes(d)) {
      const auto clamped = hn::Max(hn::Load(d, row + c), hn::LoadU(d, floors + c));
      hn::Store(clamped, d, row + c);
      sum = hn::MulAdd(clamped, hn::LoadU(d, weights + c), sum);
    }
    dots[r] = hn::GetLane(hn::SumOfLanes(d, sum));
  }
}

// Element (r, k) of the left factor is a[r·row_step + k·inner_step]. Four rows by two vectors of
// the product stay in registers; at the edges, a tile repeats its last row or vector.
void MultiplyKernel(const float* a, size_t row_step, size_t inner_step, const Matrix& b,
                    Matrix& out) {
  const Floats d;
  const size_t lanes = hn::Lanes(d);
  const size_t rows = out.rows();
  const size_t inner = b.rows();
  const size_t stride = b.stride();
  for (size_t r0 = 0; r0 < rows; r0 += 4) {
    const size_t r1 = std::min(r0 + 1, rows - 1);
    const size_t r2 = std::min(r0 + 2, rows - 1);
    const size_t r3 = std::min(r0 + 3, rows - 1);
    for (size_t left = 0; left < stride; left += 2 * lanes) {
      const size_t right = std::min(left + lanes, stride - lanes);
      auto l0 = hn::Zero(d), l1 = l0, l2 = l0, l3 = l0, h0 = l0, h1 = l0, h2 = l0, h3 = l0;
      const float* column = a;
      const float* row = b.values().data();
      for (size_t k = 0; k < inner; ++k, column += inner_step, row += stride) {
        const auto low = hn::Load(d, row + left);
        const auto high = hn::Load(d, row + right);
        const auto add = [&](size_t r, auto& low_sum, auto& high_sum) HWY_ATTR {
          const auto factor = hn::Set(d, column[r * row_step]);
          low_sum = hn::MulAdd(factor, low, low_sum);
          high_sum = hn::MulAdd(factor, high, high_sum);
        };
        add(r0, l0, h0);
        add(r1, l1, h1);
        add(r2, l2, h2);
        add(r3, l3, h3);
      }
      const auto store = [&](size_t r, auto low_sum, auto high_sum) HWY_ATTR {
        hn::Store(low_sum, d, &out[r][left]);
        hn::Store(high_sum, d, &out[r][right]);
      };
      store(r0, l0, h0);
      store(r1, l1, h1);
      store(r2, l2, h2);
      store(r3, l3, h3);
    }
  }
}

}  // namespace longtail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtail {

HWY_EXPORT(DotKernel);
HWY_EXPORT(AddScaledKernel);
HWY_EXPORT(LargestSumKernel);
HWY_EXPORT(Log1pKernel);
HWY_EXPORT(AddOuterKernel);
HWY_EXPORT(MultiplySymmetricKernel);
HWY_EXPORT(ClampAndWeighKernel);
HWY_EXPORT(MultiplyKernel);

float Dot(std::span<const float> a, std::span<const float> b) {
  Require(a.size() <= b.size(), "a dot product's vectors fit");
  return HWY_DYNAMIC_DISPATCH(DotKernel)(a.data(), b.data(), a.size());
}

void AddScaled(float scale, std::span<const float> x, std::span<float> y) {
  Require(x.size() <= y.size(), "a sum's vectors fit");
  HWY_DYNAMIC_DISPATCH(AddScaledKernel)(scale, x.data(), y.data(), x.size());
}

size_t LargestSum(std::span<const float> a, std::span<const float> b) {
  Require(!a.empty() && a.size() % kLanes == 0 && a.size() <= b.size(), "the vectors are padded");
  return HWY_DYNAMIC_DISPATCH(LargestSumKernel)(a.data(), b.data(), a.size());
}

void Log1p(std::span<float> values) {
  Require(values.size() % kLanes == 0, "the vector is padded");
  HWY_DYNAMIC_DISPATCH(Log1pKernel)(values.data(), values.size());
}

void AddOuter(float scale, std::span<const float> x, std::span<float> triangle) {
  Require(Triangle(x.size()) <= triangle.size(), "the triangle fits the vector");
  HWY_DYNAMIC_DISPATCH(AddOuterKernel)(scale, x.data(), triangle.data(), x.size());
}

void MultiplySymmetric(std::span<const float> triangle, std::span<const float> x,
                       std::span<float> out) {
  Require(Triangle(x.size()) <= triangle.size() && x.size() <= out.size(),
          "the triangle fits the vectors");
  HWY_DYNAMIC_DISPATCH(MultiplySymmetricKernel)(triangle.data(), x.data(), out.data(), x.size());
}

void ClampAndWeigh(std::span<const float> floors, std::span<const float> weights, Matrix& matrix,
                   std::span<float> dots) {
  Require(
      matrix.stride() <= std::min(floors.size(), weights.size()) && matrix.rows() <= dots.size(),
      "the vectors fit the matrix");
  HWY_DYNAMIC_DISPATCH(ClampAndWeighKernel)(floors.data(), weights.data(), matrix, dots.data());
}

void Multiply(const Matrix& a, const Matrix& b, Matrix& out) {
  Require(out.rows() <= a.rows() && b.rows() <= a.stride() && b.stride() <= out.stride(),
          "a product's matrices fit");
  HWY_DYNAMIC_DISPATCH(MultiplyKernel)(a.values().data(), a.stride(), 1, b, out);
}

void MultiplyTransposed(const Matrix& a, const Matrix& b, Matrix& out) {
  Require(out.rows() <= a.stride() && b.rows() <= a.rows() && b.stride() <= out.stride(),
          "a product's matrices fit");
  HWY_DYNAMIC_DISPATCH(MultiplyKernel)(a.values().data(), 1, a.stride(), b, out);
}

}  // namespace longtail
#endif
