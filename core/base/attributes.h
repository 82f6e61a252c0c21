#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace longtail {

using AttributeValue = std::variant<double, bool, std::string>;

// One named value of an item, a user or a request. A list is several values of one name.
struct Attribute {
  std::string name;
  AttributeValue value;
  bool in_list = false;

  bool operator==(const Attribute&) const = default;
};

// Ordered by name. Numbers are finite.
using Attributes = std::vector<Attribute>;

// Stable, and so fit to be stored.
uint64_t HashValue(std::string_view name, const AttributeValue& value);

// `over`, and those of `under` whose names it does not have.
Attributes Overlay(Attributes over, const Attributes& under);

// What an update does to attributes.
struct AttributeChanges {
  Attributes set;
  std::vector<std::string> removed;  // Sorted. Each takes the names under it, such as "size.width".
  bool replaces = false;             // Whether all others go too.
};

Attributes WithChanges(const Attributes& attributes, const AttributeChanges& changes);

}  // namespace longtail
