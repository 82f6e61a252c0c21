#include "core/embedding/projection.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/base/kernels.h"
#include "core/base/prefetch.h"

namespace longtail {

Projection::Projection(const Matrix& items) : inverse_(items.stride(), items.stride()) {
  constexpr size_t kSample = 4096;
  const size_t step = 1 + (items.rows() / kSample);
  Matrix sample((items.rows() + step - 1) / step, items.stride());
  for (size_t row = 0; row < sample.rows(); ++row) {
    std::ranges::copy(items[row * step], sample[row].begin());
  }
  MultiplyTransposed(sample, sample, inverse_);

  const auto d = static_cast<Eigen::Index>(items.stride());
  Eigen::Map<Eigen::MatrixXf> gram(inverse_.values().data(), d, d);
  constexpr float kRidge = 0.5F;  // Of the mean eigenvalue.
  gram.diagonal().array() += (kRidge * gram.trace() / static_cast<float>(d)) + 1e-6F;
  gram = Eigen::MatrixXf(gram.llt().solve(Eigen::MatrixXf::Identity(d, d)));
}

std::vector<float> Projection::Project(const Profile& profile, const Matrix& items) const {
  constexpr size_t kRecent = 256;
  std::vector<float> sum(items.stride());
  const auto recent = std::span(profile.items).first(std::min(kRecent, profile.items.size()));
  for (const Affinity& affinity : recent) {
    if (Raw(affinity.item) < items.rows()) Prefetch(items[Raw(affinity.item)]);
  }
  for (const Affinity& affinity : recent) {
    if (affinity.confidence <= 0 || Raw(affinity.item) >= items.rows()) continue;
    AddScaled(std::sqrt(affinity.confidence), items[Raw(affinity.item)], sum);
  }
  std::vector<float> vector(items.stride());
  for (size_t k = 0; k < vector.size(); ++k) vector[k] = Dot(inverse_[k], sum);
  const float length = std::sqrt(Dot(vector, vector));
  for (float& value : vector) value = length > 0 ? value / length : 0;
  return vector;
}

}  // namespace longtail
