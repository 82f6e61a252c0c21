#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/base/item_set.h"
#include "core/base/time.h"

namespace longtail {

// How often recent visitors were shown each item and did nothing, in bounded space. Visitors go by
// their hashes. Not thread-safe.
struct Fatigue {
  struct Entry {
    ItemIndex item{};
    uint32_t ignored = 0;
    Micros shown = 0;  // Last.
  };

  // A count starts again once the item has not been shown for `rest`.
  void Show(uint64_t visitor, ItemIndex item, Micros now, Micros rest);
  void Answer(uint64_t visitor, ItemIndex item);
  void Forget(const ItemSet& items);

  // The items ignored at least `times` times, and last shown after `since`.
  std::vector<ItemIndex> Tired(uint64_t visitor, uint32_t times, Micros since) const;

  // When the first is full it becomes the second, and those not seen since are forgotten.
  std::array<absl::flat_hash_map<uint64_t, std::vector<Entry>>, 2> generations;
};

}  // namespace longtail
