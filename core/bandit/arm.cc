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
  std::vector<float> v(d);
  for (size_t row = 0; row < d; ++row) {
    const auto values = triangle.subspan(Triangle(row), row + 1);
    v[row] = Dot(x.first(std::min(row + 1, x.size())), values);
    if (row < x.size()) AddScaled(x[row], values.first(row), v);
  }
  const double k = 1 + (weight * Dot(x, v));
  if (k > 100) return Solve(prior_);  // So large a step would cancel most of a float's digits.
  AddScaled(static_cast<float>((reward - (weight * Dot(x, theta()))) / k), v, cache_);
  for (size_t row = 0; weight != 0 && row < d; ++row) {
    AddScaled(static_cast<float>(-weight / k) * v[row], std::span(v).first(row + 1),
              triangle.subspan(Triangle(row)));
  }
}

void Arm::Decay(double factor) {
  for (double& value : evidence_.s) value *= factor;
  for (double& value : evidence_.b) value *= factor;
  Solve(prior_);
}

void Arm::Solve(const Prior& prior) {
  prior_ = prior;
  updates_ = 0;
  const auto d = static_cast<Eigen::Index>(dimensions());
  if (d == 0) return;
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
