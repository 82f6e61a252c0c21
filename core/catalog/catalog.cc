#include "core/catalog/catalog.h"

#include "core/base/hash.h"

namespace longtail {
namespace {

std::array<std::optional<Micros>, 3> EdgesOf(const Catalog::Entry& entry) {
  return {entry.item.available_from, entry.item.available_until,
          entry.new_until == 0 ? std::nullopt : std::optional(entry.new_until)};
}

}  // namespace

ItemIndex Catalog::Put(Entry entry, Micros now) {
  constexpr size_t kMostArrivals = 4096;
  const std::string_view id = entry.item.id;
  const ItemIndex item = ids_.Intern(entry.standing == Standing::kForgotten ? "" : id);
  if (!tombstones_.empty()) tombstones_.erase(StableHash(id));
  if (Raw(item) == entries_.size()) entries_.push_back({.standing = Standing::kDeleted});
  Entry& stored = entries_[Raw(item)];
  for (const auto& edge : EdgesOf(stored)) {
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
  for (const auto& edge : EdgesOf(stored)) {
    if (edge) edges_.emplace(*edge, item);
  }
  time_ = now;
  Refresh(item);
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

std::ranges::subrange<Catalog::Edges::const_iterator> Catalog::EdgesUpTo(Micros now) const {
  const auto after = [&](Micros time) { return edges_.lower_bound({time + 1, ItemIndex{}}); };
  return {after(std::min(time_, now)), after(std::max(time_, now))};
}

std::vector<ItemIndex> Catalog::Advance(Micros now) {
  std::vector<ItemIndex> changed;
  for (const auto& [edge, item] : EdgesUpTo(now)) changed.push_back(item);
  time_ = now;
  for (const ItemIndex item : changed) Refresh(item);
  return changed;
}

std::vector<ItemIndex> Catalog::HideUnlisted(bool hide) {
  hides_unlisted_ = hide;
  std::vector<ItemIndex> unlisted;
  for (uint32_t item = 0; item < size(); ++item) {
    if (IsUnlisted(ItemIndex{item})) Refresh(unlisted.emplace_back(ItemIndex{item}));
  }
  ++edits_;
  return unlisted;
}

bool Catalog::CanShow(ItemIndex item, Micros now) const {
  const Entry& entry = (*this)[item];
  return entry.standing < Standing::kDeleted && !entry.item.hidden &&
         entry.item.available_from.value_or(now) <= now &&
         now < entry.item.available_until.value_or(now + 1);
}

ItemSet Catalog::Retrievable(Micros now) const {
  ItemSet retrievable = retrievable_;
  for (const auto& [edge, item] : EdgesUpTo(now)) retrievable.Set(item, IsRetrievable(item, now));
  return retrievable;
}

bool Catalog::IsUnlisted(ItemIndex item) const {
  return (*this)[item].standing == Standing::kListed && !(*this)[item].upserted;
}

bool Catalog::IsRetrievable(ItemIndex item, Micros now) const {
  return (*this)[item].standing == Standing::kListed && !IsHiddenAsUnlisted(item) &&
         CanShow(item, now);
}

void Catalog::Refresh(ItemIndex item) {
  retrievable_.Set(item, IsRetrievable(item, time_));
  new_stock_.Set(item, time_ < (*this)[item].new_until);
}

}  // namespace longtail
