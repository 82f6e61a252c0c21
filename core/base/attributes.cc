#include "core/base/attributes.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <ranges>

#include "core/base/hash.h"

namespace longtail {

uint64_t HashValue(std::string_view name, const AttributeValue& value) {
  const uint64_t seed = StableHash(name);
  if (const auto* text = std::get_if<std::string>(&value)) return StableHash(*text, seed);
  const auto* number = std::get_if<double>(&value);
  return Mix(seed + (number != nullptr ? std::bit_cast<uint64_t>(*number + 0.0)
                                       : 1 + static_cast<uint64_t>(!std::get<bool>(value))));
}

Attributes Overlay(Attributes over, const Attributes& under) {
  const auto given = static_cast<ptrdiff_t>(over.size());
  for (const Attribute& attribute : under) {
    if (!std::ranges::binary_search(over.begin(), over.begin() + given, attribute.name, {},
                                    &Attribute::name)) {
      over.push_back(attribute);
    }
  }
  std::ranges::inplace_merge(over, over.begin() + given, {}, &Attribute::name);
  return over;
}

Attributes WithChanges(const Attributes& attributes, const AttributeChanges& changes) {
  const auto stays = [&](const Attribute& attribute) {
    for (std::string_view name = attribute.name;; name = name.substr(0, name.rfind('.'))) {
      if (std::ranges::binary_search(changes.removed, name)) return false;
      if (!name.contains('.')) return !changes.replaces;
    }
  };
  return Overlay(changes.set, {std::from_range, attributes | std::views::filter(stays)});
}

}  // namespace longtail
