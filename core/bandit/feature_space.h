#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/base/attributes.h"

namespace longtail {

// Gives the features of a scenario's contexts their places in x, and puts numbers on one scale.
//
// A number is one feature. So is each value of a string, and a true boolean. The first features
// seen get a dimension each; later ones are hashed into the last few. Not thread-safe.
class FeatureSpace {
 public:
  static constexpr size_t kDimensions = 48;
  static constexpr size_t kHashedDimensions = 12;

  // A number's centre and spread, from a bounded sample of its values, with outliers pulled in.
  struct Scale {
    uint64_t seen = 0;
    std::vector<double> sample;
    double center = 0;
    double spread = 0;
  };

  struct Feature {
    uint64_t hash = 0;
    Scale scale;  // Unused for a category.
  };

  // Takes note of a context's features and numbers.
  void Learn(const Attributes& context);

  // x: a constant 1, then the features at about unit length in all. It has only as many
  // dimensions as are in use, and leaves out features that have not been learned.
  std::vector<float> Encode(const Attributes& context) const;

  // In the order of their dimensions; any past the last own dimension are hashed numbers.
  const std::vector<Feature>& features() const { return features_; }
  void Restore(Feature feature);

 private:
  std::vector<Feature> features_;
  absl::flat_hash_map<uint64_t, uint32_t> places_;  // In `features_`.
};

}  // namespace longtail
