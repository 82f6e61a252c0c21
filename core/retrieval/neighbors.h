#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "core/base/ids.h"
#include "core/base/rows.h"

namespace longtail {

// For each item, the items that the same people liked: cosine with shrinkage, a bounded number
// each. Copies share their rows, so a copy is cheap.
class Neighbors {
 public:
  static constexpr size_t kPerItem = 50;

  struct Row {
    float mass = 0;  // The item's own weight: the sum of its users' weights.
    std::vector<ScoredItem> similar;
  };

  // `liked` has each user's items, most recent first.
  static Neighbors Build(const Rows<ItemIndex>& liked, size_t items, const std::stop_token& stop);

  // Counts a user's first liking of `item`, given all of their `liked` items. It is approximate,
  // since pairs outside the kept rows have no counts; the next Build is exact again.
  void Learn(ItemIndex item, std::span<const ItemIndex> liked);

  const Row& operator[](ItemIndex item) const;
  // Starts to bring these items' rows into the cache.
  void Prefetch(std::span<const ItemIndex> items) const;
  void Set(ItemIndex item, Row row);
  // Above every item that has a row or is in one.
  size_t size() const { return rows_.size(); }

 private:
  std::vector<std::shared_ptr<const Row>> rows_;
};

}  // namespace longtail
