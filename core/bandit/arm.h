#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/bandit/context.h"

namespace longtail {

// The diagonal Λ of a ridge regression: one precision for the first feature, one for the rest.
struct Prior {
  double constant = 1;
  double others = 1;

  double operator[](size_t k) const { return k == 0 ? constant : others; }
};

// One LinUCB model: A = S + Λ and θ = A⁻¹b. It grows with its contexts, whose later features it
// takes to have been zero until then. Not thread-safe.
class Arm {
 public:
  struct Estimate {
    float mean = 0;      // θᵀx
    float variance = 0;  // xᵀA⁻¹x
  };

  // S and b are exact, in double. The rest of an arm is a cache of them.
  struct Evidence {
    std::vector<double> s;  // The triangle of S.
    std::vector<double> b;

    bool operator==(const Evidence&) const = default;
  };

  explicit Arm(const Prior& prior, Evidence evidence = {});

  Estimate Predict(const Context& context) const;

  // S += weight·xxᵀ and b += reward·x.
  void Observe(std::span<const float> x, double weight, double reward);

  // Scales S and b.
  void Decay(double factor);

  // Works out A⁻¹ and θ afresh, under this prior from now on.
  void Solve(const Prior& prior);

  const Evidence& evidence() const { return evidence_; }
  size_t dimensions() const { return dimensions_; }
  std::span<const float> theta() const { return std::span(cache_).first(dimensions()); }
  float InverseDiagonal(size_t k) const { return inverse()[Triangle(k) + k]; }

 private:
  std::span<const float> inverse() const { return std::span(cache_).subspan(dimensions()); }

  // What Predict reads comes first, and with no context it is all here.
  absl::InlinedVector<float, 2> cache_;  // θ, then the triangle of A⁻¹.
  uint32_t dimensions_ = 0;
  uint32_t updates_ = 0;  // Of the cache, since it was solved.
  Prior prior_;
  Evidence evidence_;
};

}  // namespace longtail
