#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace longtail {

// The number of values on and below the diagonal of a d×d matrix. Stored row by row, such a
// triangle grows to a larger d by appending.
constexpr size_t Triangle(size_t d) { return d * (d + 1) / 2; }

// A context x, with the products that make any arm's bound a single dot product.
class Context {
 public:
  explicit Context(std::vector<float> x);

  std::span<const float> x() const { return x_; }

  // The triangle of xxᵀ, doubled off the diagonal: its dot product with the triangle of a
  // symmetric M is xᵀMx.
  std::span<const float> products() const { return products_; }

 private:
  std::vector<float> x_;
  std::vector<float> products_;
};

}  // namespace longtail
