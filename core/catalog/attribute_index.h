#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "core/base/guarded.h"
#include "core/base/item_set.h"
#include "core/catalog/filter.h"

namespace longtail {

// Finds items by their attributes. A condition costs time for each item that it matches, except
// that the latest wide ones are kept as sets. Any number of threads may select while none edits.
class AttributeIndex {
 public:
  // Remove takes all that Add was given for the item.
  void Add(ItemIndex item, const Attributes& attributes);
  void Remove(ItemIndex item, const Attributes& attributes);

  // The members of `among` that pass.
  ItemSet Select(const Filter& filter, const ItemSet& among) const;

  // How many values the items have under each name, and how many of those are numbers.
  struct Usage {
    size_t values = 0;
    size_t numbers = 0;
  };
  const absl::btree_map<std::string, Usage>& names() const { return names_; }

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

  struct Condition {
    bool Matches(const Entry& entry) const {
      return entry.term == term && least <= entry.number && entry.number <= most;
    }
    bool operator==(const Condition&) const = default;

    uint64_t term = 0;
    double least = 0;
    double most = 0;
  };

  using Sets = std::vector<std::pair<Condition, ItemSet>>;  // Oldest first.

  static Entry EntryOf(std::string_view name, const AttributeValue& value, ItemIndex item);
  void Gather(const Condition& condition, ItemSet& found) const;

  absl::btree_set<Entry> entries_;
  absl::btree_map<std::string, Usage> names_;
  std::unique_ptr<Guarded<Sets>> wide_ = std::make_unique<Guarded<Sets>>();
};

}  // namespace longtail
