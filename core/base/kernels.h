#pragma once

#include <span>

#include "core/base/matrix.h"

// Dense float arithmetic, compiled for each instruction set and chosen at run time. Each call
// checks its arguments' sizes once, so that the loops need not.
namespace longtail {

// Σ a·b over the length of `a`; `b` is at least as long.
float Dot(std::span<const float> a, std::span<const float> b);

// y += scale·x over the length of `x`; `y` is at least as long.
void AddScaled(float scale, std::span<const float> x, std::span<float> y);

// The number of values on and below the diagonal of a d×d matrix. Stored row by row, such a
// triangle grows to a larger d by appending.
constexpr size_t Triangle(size_t d) { return d * (d + 1) / 2; }

// For a symmetric matrix that is stored as its lower triangle, row by row: M += scale·xxᵀ, and
// out = M·x. `x` has a value for each row.
void AddOuter(float scale, std::span<const float> x, std::span<float> triangle);
void MultiplySymmetric(std::span<const float> triangle, std::span<const float> x,
                       std::span<float> out);

// The place of the largest a + b, over a multiple of kLanes values.
size_t LargestSum(std::span<const float> a, std::span<const float> b);

// v = ln(1 + v) for v ≥ 0, within 1e-4, over a multiple of kLanes values.
void Log1p(std::span<float> values);

// Sets v = max(v, floor) in each row, and gives each row's dot product with `weights`.
void ClampAndWeigh(std::span<const float> floors, std::span<const float> weights, Matrix& matrix,
                   std::span<float> dots);

// out = a·b, for a: m×k, b: k×n, out: m×n, where k = b.rows() and m = out.rows().
void Multiply(const Matrix& a, const Matrix& b, Matrix& out);

// out = aᵀ·b, for a: k×m.
void MultiplyTransposed(const Matrix& a, const Matrix& b, Matrix& out);

}  // namespace longtail
