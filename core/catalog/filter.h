#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "core/base/attributes.h"

namespace longtail {

// A condition on an item's attributes. An attribute that is a list meets a condition if any of its
// members does; one that is absent meets none.
struct Filter {
  enum class Kind : uint8_t {
    kAnyValue,  // The attribute has one of `values`.
    kRange,     // It has a number from `least` to `most`.
    kAllOf,     // Of `parts`. With none, every item passes.
    kAnyOf,
    kNoneOf,
  };

  Kind kind = Kind::kAllOf;
  std::string attribute;
  std::vector<AttributeValue> values;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  std::vector<Filter> parts;
};

}  // namespace longtail
