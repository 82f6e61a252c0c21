#pragma once

#include <optional>
#include <ranges>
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
    Micros written = 0;     // The log's time when it was last upserted, or first named by an event.
    bool upserted = false;  // Or else only events, or requests, have named it.
    Micros new_until = 0;   // For stock that arrived once the tenant had events.
  };

  // All that is kept of a deleted item that has been forgotten, under its id's hash.
  struct Tombstone {
    Micros time = 0;
  };
  using Tombstones = absl::flat_hash_map<uint64_t, Tombstone>;

  // Adds or replaces an item, at a time to which the catalogue has advanced.
  ItemIndex Put(Entry entry, Micros now);

  // For an item that is deleted, or only a candidate.
  void Forget(ItemIndex item, Micros now);
  // Brings forgotten items' indices a day nearer to reuse.
  void Sweep();

  // Moves to another time, which may be an earlier one. Returns the items whose windows opened or
  // closed on the way.
  std::vector<ItemIndex> Advance(Micros now);
  bool HasWindowEdgeBy(Micros now) const { return !EdgesUpTo(now).empty(); }

  // Says whether ids that only events have named stay out of lists. Returns those ids.
  std::vector<ItemIndex> HideUnlisted(bool hide);
  bool hides_unlisted() const { return hides_unlisted_; }

  std::optional<ItemIndex> Find(std::string_view id) const { return ids_.Find(id); }
  const Entry& operator[](ItemIndex item) const { return entries_[Raw(item)]; }
  bool HasTombstone(std::string_view id) const;

  // Not deleted, not hidden, and inside its window.
  bool CanShow(ItemIndex item, Micros now) const;

  // Whether `hides_unlisted` keeps it from being retrieved. A request may still offer it.
  bool IsHiddenAsUnlisted(ItemIndex item) const { return hides_unlisted_ && IsUnlisted(item); }
  // The listed items that can be shown at `now`, which need not be the log's time.
  ItemSet Retrievable(Micros now) const;

  // Those that were first upserted in the last week, once the tenant had events.
  const ItemSet& new_stock() const { return new_stock_; }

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
  using Edges = absl::btree_set<std::pair<Micros, ItemIndex>>;

  // Between the catalogue's own time and `now`.
  std::ranges::subrange<Edges::const_iterator> EdgesUpTo(Micros now) const;
  bool IsUnlisted(ItemIndex item) const;
  bool IsRetrievable(ItemIndex item, Micros now) const;
  void Refresh(ItemIndex item);

  IdTable<ItemIndex> ids_;
  std::deque<Entry> entries_;
  Tombstones tombstones_;
  std::optional<std::deque<ItemIndex>> arrivals_;
  AttributeIndex index_;
  Micros time_ = 0;
  ItemSet retrievable_;  // This and the next are as of that time.
  ItemSet new_stock_;
  Edges edges_;  // The moments at which either changes.
  bool hides_unlisted_ = false;
  size_t listed_ = 0;
  uint64_t edits_ = 0;
};

}  // namespace longtail
