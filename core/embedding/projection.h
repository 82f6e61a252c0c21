#pragma once

#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/history/profile.h"

namespace longtail {

// Places a history in the item embeddings' space by ridge regression: w = (HᵀH + λI)⁻¹·Σ c_i·H_i.
//
// Requests use this rather than the vector that SGD trained. It reflects the very last event, needs
// no state for each user, and is the same for a visitor who arrived after the last training pass.
class Projection {
 public:
  explicit Projection(const Matrix& items);

  // Of unit length, or zero if the profile likes none of `items`.
  std::vector<float> Project(const Profile& profile, const Matrix& items) const;

 private:
  Matrix inverse_;
};

}  // namespace longtail
