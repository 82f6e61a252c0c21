#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/kernels.h"

namespace longtail {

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
