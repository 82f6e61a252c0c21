#include "core/catalog/catalog.h"

namespace longtail {

ItemIndex Catalog::Put(Entry entry, Micros now) {
  const ItemIndex item = ids_.Intern(entry.item.id);
  if (Raw(item) == entries_.size()) entries_.push_back({.standing = Standing::kDeleted});
  Entry& stored = entries_[Raw(item)];
  for (const auto& edge : {stored.item.available_from, stored.item.available_until}) {
    if (edge) edges_.erase({*edge, item});
  }
  listed_ -= stored.standing == Standing::kListed ? 1 : 0;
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
  return entry.standing != Standing::kDeleted && !entry.item.hidden &&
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
