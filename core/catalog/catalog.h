#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/attributes.h"
#include "core/base/id_table.h"
#include "core/base/ids.h"
#include "core/base/item_set.h"
#include "core/base/time.h"
#include "core/catalog/attribute_index.h"

namespace longtail {

// An item as its owner describes it.
struct Item {
  std::string id;
  Attributes attributes;
  bool hidden = false;
  std::optional<Micros> available_from;
  std::optional<Micros> available_until;  // Exclusive.

  bool operator==(const Item&) const = default;
};

// Stored: never renumber.
enum class Standing : uint8_t {
  kListed = 0,     // Upserted, or named by an event.
  kCandidate = 1,  // Only ever offered in a request. It has an arm, and is never retrieved.
  kDeleted = 2,    // Stays so, whatever events name it, until it is upserted again.
  kForgotten = 3,  // Was one of those two. Its id does not find it, and its index awaits reuse.
};

// A tenant's items, and which of them can be shown. Not thread-safe.
class Catalog {
 public:
  struct Entry {
    Item item;
    Standing standing = Standing::kListed;
    Micros written = 0;  // The log's time when it was last upserted, or first named by an event.
  };

  // All that is kept of a deleted item that has been forgotten, under its id's hash.
  struct Tombstone {
    Micros time = 0;
  };
  using Tombstones = absl::flat_hash_map<uint64_t, Tombstone>;

  // Adds or replaces an item, at a log time to which the catalogue has advanced.
  ItemIndex Put(Entry entry, Micros now);

  // For an item that is deleted, or only a candidate.
  void Forget(ItemIndex item, Micros now);
  // Brings forgotten items' indices a day nearer to reuse.
  void Sweep();

  // Moves to a later log time. Returns the items whose windows opened or closed on the way.
  std::vector<ItemIndex> Advance(Micros now);
  bool HasWindowEdgeBy(Micros now) const { return !edges_.empty() && edges_.begin()->first <= now; }

  std::optional<ItemIndex> Find(std::string_view id) const { return ids_.Find(id); }
  const Entry& operator[](ItemIndex item) const { return entries_[Raw(item)]; }
  bool HasTombstone(std::string_view id) const;

  // Not deleted, not hidden, and inside its window.
  bool CanShow(ItemIndex item, Micros now) const;

  // The listed items that can be shown at `now`, which may be ahead of the log.
  ItemSet Retrievable(Micros now) const;

  // Up to `count` of these items, from the newest. One may come twice.
  std::vector<ItemIndex> Newest(const ItemSet& among, size_t count) const;

  // A higher index is a newer item until the first sweep. From then on, these are the latest items
  // to have been listed, oldest first.
  const std::optional<std::deque<ItemIndex>>& arrivals() const { return arrivals_; }
  std::optional<std::deque<ItemIndex>>& arrivals() { return arrivals_; }
  const IdTable<ItemIndex>& ids() const { return ids_; }
  IdTable<ItemIndex>& ids() { return ids_; }
  const Tombstones& tombstones() const { return tombstones_; }
  Tombstones& tombstones() { return tombstones_; }
  const AttributeIndex& index() const { return index_; }
  size_t size() const { return entries_.size(); }
  size_t listed() const { return listed_; }
  uint64_t edits() const { return edits_; }

 private:
  void Refresh(ItemIndex item, Micros now, ItemSet& retrievable) const;

  IdTable<ItemIndex> ids_;
  std::deque<Entry> entries_;
  Tombstones tombstones_;
  std::optional<std::deque<ItemIndex>> arrivals_;
  AttributeIndex index_;
  ItemSet retrievable_;                           // As of the log's time.
  std::set<std::pair<Micros, ItemIndex>> edges_;  // Window edges after that.
  size_t listed_ = 0;
  uint64_t edits_ = 0;
};

}  // namespace longtail
