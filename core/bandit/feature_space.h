#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "core/base/attributes.h"

namespace longtail {

// Gives the features of a scenario's contexts their places in x, and puts numbers on one scale.
//
// A number is one feature. So is each value of a string, and a true boolean. A feature is left
// out until it has recurred, so request ids and e-mail addresses cost nothing. The first that do
// get a dimension each; later ones are hashed into the last few. Not thread-safe.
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

  // The features that are still left out, counted over the latest few hundred contexts.
  struct Sightings {
    struct Count {
      uint32_t times = 0;
      uint32_t visitors = 0;  // Times that it came from another visitor than the time before.
      uint64_t last_visitor = 0;
    };

    absl::btree_map<uint64_t, Count> counts;
    uint32_t contexts = 0;
  };

  // Takes note of a context's features and numbers. `visitor` is a hash, or 0 for nobody known.
  void Learn(const Attributes& context, uint64_t visitor = 0);

  // x: a constant 1, then the features at about unit length in all. It has only as many
  // dimensions as are in use, and leaves out features that have not been learned.
  std::vector<float> Encode(const Attributes& context) const;

  // In the order of their dimensions; any past the last own dimension are hashed.
  const std::vector<Feature>& features() const { return features_; }
  void Restore(Feature feature);

  const Sightings& sightings() const { return sightings_; }
  Sightings& sightings() { return sightings_; }

 private:
  bool HasRecurred(uint64_t hash, uint64_t visitor);

  Sightings sightings_;
  std::vector<Feature> features_;
  absl::flat_hash_map<uint64_t, uint32_t> places_;  // In `features_`.
};

}  // namespace longtail
