#pragma once

#include <array>
#include <utility>
#include <vector>

#include "core/catalog/catalog.h"

namespace longtail {

// Works out whether a tenant keeps its catalogue by upserts, so that an id which only events have
// named is a mistake or a discontinued item, or lets events create it. Not thread-safe.
class Listing {
 public:
  // Call for each change to an entry, and for each action.
  void SetItem(ItemIndex item, const Catalog::Entry& entry);
  void AddEvent(Micros time, ItemIndex item);
  void ClearEvents();

  bool UpsertsPrevail() const;

 private:
  enum Kind : uint8_t { kRetired, kUnlisted, kUpserted, kHidden, kKinds };
  struct Row {
    Kind kind = kRetired;
    uint32_t events = 0;
  };

  void Count(ItemIndex item, int change);

  std::vector<Row> rows_;
  std::array<size_t, kKinds> items_{};  // That of kRetired means nothing.
  std::array<size_t, kKinds> events_{};
  std::vector<std::pair<Micros, ItemIndex>> recent_;  // A heap, with the oldest on top.
  Micros latest_ = 0;
};

}  // namespace longtail
