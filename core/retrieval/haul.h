#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/base/item_set.h"

namespace longtail {

enum class Source : uint8_t {
  kCaller,
  kHistory,
  kNeighbors,
  kEmbedding,
  kAttributes,
  kBaskets,
  kTrending,
  kNew,
  kRarelyShown,
  kBoost,
  kCatalog
};

inline constexpr std::array<std::string_view, 11> kSourceNames = {
    "caller",   "history", "neighbors",    "embedding", "attributes", "baskets",
    "trending", "new",     "rarely_shown", "boost",     "catalog"};

// Items on their way from those that are eligible to those that a request ranks.
struct Haul {
  // Does nothing unless the item is still eligible.
  void Take(ItemIndex item, Source source) {
    if (!eligible.Erase(item)) return;
    items.push_back(item);
    sources.push_back(source);
  }

  void TakeAll(const std::vector<ScoredItem>& found, Source source) {
    for (const ScoredItem& next : found) Take(next.item, source);
  }

  ItemSet eligible;
  std::vector<ItemIndex> items;
  std::vector<Source> sources;  // The first to propose each item.
};

}  // namespace longtail
