#pragma once

#include <string>
#include <variant>
#include <vector>

namespace longtail {

// One named value of an item, a user or a request. A list is several values of one name.
struct Attribute {
  std::string name;
  std::variant<double, bool, std::string> value;
  bool in_list = false;

  bool operator==(const Attribute&) const = default;
};

// Ordered by name. Numbers are finite.
using Attributes = std::vector<Attribute>;

}  // namespace longtail
