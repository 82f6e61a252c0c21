#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "core/base/attributes.h"
#include "core/base/item_set.h"
#include "core/base/rows.h"
#include "core/retrieval/trends.h"

namespace longtail {

// An item's traits are what it can have in common with others: a string or boolean value, a word of
// a longer text, or a number's order of magnitude. Returns up to `most` stable hashes.
std::vector<uint64_t> TraitHashes(const Attributes& attributes, size_t most = 64);

// The traits that several items share. Immutable.
class Traits {
 public:
  struct Trait {
    float rarity = 0;  // ln(items / items that have it).
    float appeal = 0;  // How many people its items have drawn, on average.
    float share = 0;   // Of all interest, that its items have drawn.
  };

  Traits() = default;

  // `hashes` has a row for each item. Only items of `current` are leaders. `arrivals` are the
  // newest items, oldest first; among the others, a higher index is newer.
  Traits(const Rows<uint64_t>& hashes, const Trends& trends, const ItemSet& current,
         const std::deque<ItemIndex>& arrivals);

  std::span<const uint32_t> Of(ItemIndex item) const { return of_item_[Raw(item)]; }
  const Trait& operator[](uint32_t trait) const { return traits_[trait]; }

  // The newest and the hottest items with a trait.
  std::span<const ItemIndex> Leaders(uint32_t trait) const { return leaders_[trait]; }

  size_t size() const { return traits_.size(); }
  // Whether the item was in the catalogue when these were worked out.
  bool Covers(ItemIndex item) const { return Raw(item) < of_item_.size(); }

 private:
  void FindLeaders(const Trends& trends, const ItemSet& current,
                   const std::deque<ItemIndex>& arrivals);
  Rows<uint32_t> of_item_;
  std::vector<Trait> traits_;
  Rows<ItemIndex> leaders_;
};

}  // namespace longtail
