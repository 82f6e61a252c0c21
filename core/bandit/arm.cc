#include "core/bandit/arm.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

#include "core/base/kernels.h"

namespace longtail {
namespace {

// Sherman–Morrison in float drifts, so the cache is solved afresh after this many updates.
constexpr uint32_t kUpdatesPerSolve = 64;

}  // namespace

Arm::Arm(const Prior& prior, Evidence evidence) : evidence_(std::move(evidence)) { Solve(prior); }

Arm::Estimate Arm::Predict(const Context& context) const {
  const std::span<const float> x = context.x();
  const size_t shared = std::min(dimensions(), x.size());
  Estimate estimate;
  if (shared == 1) {  // No context: the commonest case, and too small for a kernel.
    estimate = {cache_[0] * x[0], inverse()[0] * x[0] * x[0]};
  } else if (shared > 1) {
    estimate = {Dot(x.first(shared), theta()),
                std::max(0.0F, Dot(context.products().first(Triangle(shared)), inverse()))};
  }
  for (size_t k = shared; k < x.size(); ++k) {
    estimate.variance += x[k] * x[k] / static_cast<float>(prior_[k]);
  }
  return estimate;
}

void Arm::Observe(std::span<const float> x, double weight, double reward) {
  if (x.size() > dimensions()) {
    evidence_.s.resize(Triangle(x.size()));
    evidence_.b.resize(x.size());
    updates_ = kUpdatesPerSolve;
  }
  double* s = evidence_.s.data();
  for (size_t row = 0; row < x.size(); ++row) {
    evidence_.b[row] += reward * x[row];
    const double scaled = weight * x[row];
    for (size_t column = 0; column <= row; ++column) *s++ += scaled * x[column];
  }
  if (++updates_ > kUpdatesPerSolve) return Solve(prior_);

  // With v = A⁻¹x and k = 1 + weight·xᵀv: A⁻¹ −= weight·vvᵀ/k, θ += (reward − weight·θᵀx)·v/k.
  const size_t d = dimensions();
  const std::span<float> triangle = std::span(cache_).subspan(d);
  absl::InlinedVector<float, 64> whole(x.begin(), x.end());
  whole.resize(d);
  absl::InlinedVector<float, 64> v(d);
  MultiplySymmetric(triangle, whole, v);
  const double k = 1 + (weight * Dot(x, v));
  if (k > 100) return Solve(prior_);  // So large a step would cancel most of a float's digits.
  AddScaled(static_cast<float>((reward - (weight * Dot(x, theta()))) / k), v, cache_);
  if (weight != 0) AddOuter(static_cast<float>(-weight / k), v, triangle);
}

void Arm::Decay(double factor) {
  for (double& value : evidence_.s) value *= factor;
  for (double& value : evidence_.b) value *= factor;
  Solve(prior_);
}

void Arm::Solve(const Prior& prior) {
  prior_ = prior;
  updates_ = 0;
  dimensions_ = evidence_.b.size();
  const auto d = static_cast<Eigen::Index>(dimensions());
  if (d == 0) return;
  if (d == 1) {  // No context, and no need of Eigen's allocations.
    const double inverted = 1 / ((evidence_.s[0] * (1 + 1e-12)) + prior.constant);
    cache_ = {static_cast<float>(inverted * evidence_.b[0]), static_cast<float>(inverted)};
    return;
  }
  Eigen::MatrixXd a(d, d);
  const double* s = evidence_.s.data();
  for (Eigen::Index row = 0; row < d; ++row) {
    for (Eigen::Index column = 0; column <= row; ++column) a(row, column) = *s++;
    // The relative term keeps A positive definite when S dwarfs the prior.
    a(row, row) += prior[row] + (1e-12 * a(row, row));
  }
  const Eigen::MatrixXd inverted = a.llt().solve(Eigen::MatrixXd::Identity(d, d));
  const Eigen::Map<const Eigen::VectorXd> b(evidence_.b.data(), d);
  cache_.resize(dimensions() + Triangle(dimensions()));
  float* triangle = cache_.data() + d;
  for (Eigen::Index row = 0; row < d; ++row) {
    cache_[row] = static_cast<float>(inverted.col(row).dot(b));
    for (Eigen::Index column = 0; column <= row; ++column) {
      *triangle++ = static_cast<float>(inverted(column, row));
    }
  }
}

}  // namespace longtail
