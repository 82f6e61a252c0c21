#include "core/bandit/context.h"

#include <utility>

#include "core/base/kernels.h"

namespace longtail {

Context::Context(std::vector<float> x) : x_(std::move(x)), products_(Triangle(x_.size())) {
  for (size_t row = 0; row < x_.size(); ++row) {
    AddScaled(2 * x_[row], std::span(x_).first(row), std::span(products_).subspan(Triangle(row)));
    products_[Triangle(row) + row] = x_[row] * x_[row];
  }
}

}  // namespace longtail
