#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/btree_set.h"
#include "core/base/item_set.h"
#include "core/catalog/filter.h"

namespace longtail {

// Finds items by their attributes, in time that grows with the number found. Not thread-safe.
class AttributeIndex {
 public:
  void Add(ItemIndex item, const Attributes& attributes);
  void Remove(ItemIndex item, const Attributes& attributes);

  // The members of `among` that pass.
  ItemSet Select(const Filter& filter, const ItemSet& among) const;

 private:
  // A number is filed under its name, in order. Any other value is hashed with its name.
  struct Entry {
    uint64_t term = 0;
    double number = 0;
    ItemIndex item{};

    bool operator<(const Entry& other) const {
      if (term != other.term) return term < other.term;
      return number != other.number ? number < other.number : item < other.item;
    }
  };

  static Entry EntryOf(std::string_view name, const AttributeValue& value, ItemIndex item);
  void Gather(uint64_t term, double least, double most, const ItemSet& among, ItemSet& found) const;

  absl::btree_set<Entry> entries_;
};

}  // namespace longtail
