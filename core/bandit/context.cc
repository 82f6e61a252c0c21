#include "core/bandit/context.h"

#include <utility>

#include "core/base/kernels.h"

namespace longtail {

Context::Context(std::vector<float> x) : x_(std::move(x)), products_(Triangle(x_.size())) {
  AddOuter(2, x_, products_);
  for (size_t row = 0; row < x_.size(); ++row) products_[Triangle(row) + row] /= 2;
}

}  // namespace longtail
