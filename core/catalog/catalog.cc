#include "core/catalog/catalog.h"

#include "core/base/hash.h"

namespace longtail {

ItemIndex Catalog::Put(Entry entry, Micros now) {
  constexpr size_t kMostArrivals = 4096;
  const std::string_view id = entry.item.id;
  const ItemIndex item = ids_.Intern(entry.standing == Standing::kForgotten ? "" : id);
  if (!tombstones_.empty()) tombstones_.erase(StableHash(id));
  if (Raw(item) == entries_.size()) entries_.push_back({.standing = Standing::kDeleted});
  Entry& stored = entries_[Raw(item)];
  for (const auto& edge : {stored.item.available_from, stored.item.available_until}) {
    if (edge) edges_.erase({*edge, item});
  }
  if (stored.standing == Standing::kListed) {
    --listed_;
  } else if (entry.standing == Standing::kListed && arrivals_) {
    if (arrivals_->size() == kMostArrivals) arrivals_->pop_front();
    arrivals_->push_back(item);
  }
  if (stored.item.attributes != entry.item.attributes) {
    index_.Remove(item, stored.item.attributes);
    index_.Add(item, entry.item.attributes);
  }
  stored = std::move(entry);
  listed_ += stored.standing == Standing::kListed ? 1 : 0;
  for (const auto& edge : {stored.item.available_from, stored.item.available_until}) {
    if (edge && *edge > now) edges_.emplace(*edge, item);
  }
  Refresh(item, now, retrievable_);
  ++edits_;
  return item;
}

// The entry keeps its id until the index is reused, for any request that has just chosen it.
void Catalog::Forget(ItemIndex item, Micros now) {
  Entry& entry = entries_[Raw(item)];
  if (entry.standing == Standing::kDeleted) tombstones_[StableHash(entry.item.id)] = {now};
  entry.standing = Standing::kForgotten;
  ids_.Erase(item);
  ++edits_;
}

void Catalog::Sweep() {
  ids_.Sweep();
  if (!arrivals_) arrivals_.emplace();
}

bool Catalog::HasTombstone(std::string_view id) const {
  return !tombstones_.empty() && tombstones_.contains(StableHash(id));
}

std::vector<ItemIndex> Catalog::Newest(const ItemSet& among, size_t count) const {
  if (!arrivals_) return among.Last(count);
  std::vector<ItemIndex> newest;
  for (auto item = arrivals_->rbegin(); item != arrivals_->rend() && newest.size() < count;
       ++item) {
    if (among.Contains(*item)) newest.push_back(*item);
  }
  for (const ItemIndex item : among.Last(count - newest.size())) newest.push_back(item);
  return newest;
}

std::vector<ItemIndex> Catalog::Advance(Micros now) {
  std::vector<ItemIndex> changed;
  while (HasWindowEdgeBy(now)) {
    changed.push_back(edges_.begin()->second);
    edges_.erase(edges_.begin());
    Refresh(changed.back(), now, retrievable_);
  }
  return changed;
}

bool Catalog::CanShow(ItemIndex item, Micros now) const {
  const Entry& entry = (*this)[item];
  return entry.standing < Standing::kDeleted && !entry.item.hidden &&
         entry.item.available_from.value_or(now) <= now &&
         now < entry.item.available_until.value_or(now + 1);
}

ItemSet Catalog::Retrievable(Micros now) const {
  ItemSet retrievable = retrievable_;
  for (const auto& [edge, item] : edges_) {
    if (edge > now) break;
    Refresh(item, now, retrievable);
  }
  return retrievable;
}

void Catalog::Refresh(ItemIndex item, Micros now, ItemSet& retrievable) const {
  if ((*this)[item].standing == Standing::kListed && CanShow(item, now)) {
    retrievable.Insert(item);
  } else {
    retrievable.Erase(item);
  }
}

}  // namespace longtail
