#include "core/engine/fold_items.h"

#include <ranges>

#include "core/engine/validation.h"

namespace longtail {
namespace {

// Only the fold changes the catalogue, so what it reads here stays put.

Micros WallTime(const Tenant& tenant, Micros now) { return now - tenant.counters.Read()->ahead; }

void UpdateMembers(Tenant& tenant, std::span<const ItemIndex> items, Micros wall) {
  const Catalog& catalog = *tenant.catalog.Read();
  for (const ItemIndex item : items) {
    const bool member = catalog.CanShow(item, wall) && !catalog.IsHiddenAsUnlisted(item);
    tenant.exposure.Write()->SetMember(item, member);
  }
}

const Catalog::Entry& EntryOf(const Tenant& tenant, const std::string& id) {
  static const Catalog::Entry kUnknown{.standing = Standing::kDeleted};
  const auto catalog = tenant.catalog.Read();
  const auto item = catalog->Find(id);
  return item ? (*catalog)[*item] : kUnknown;
}

void Upsert(Tenant& tenant, Item item, Micros now) {
  const Catalog::Entry& before = EntryOf(tenant, item.id);
  Micros new_until = before.new_until;
  // The first catalogue is not new stock, since there is nothing that it is newer than.
  if (before.standing != Standing::kListed && tenant.counters.Read()->actions > 0) {
    new_until = std::max(WallTime(tenant, now), item.available_from.value_or(0)) + kWeek;
  }
  PutItem(tenant, {std::move(item), Standing::kListed, now, true, new_until}, now);
}

// Returns whether the item existed.
bool Delete(Tenant& tenant, const std::string& id, Micros now) {
  const bool existed = EntryOf(tenant, id).standing != Standing::kDeleted;
  PutItem(tenant, {{.id = id}, Standing::kDeleted}, now);
  return existed;
}

}  // namespace

Outcome FoldItems(Tenant& tenant, ItemUpserts& upserts, Micros now) {
  for (Item& item : upserts.items) Upsert(tenant, std::move(item), now);
  return {.accepted = upserts.items.size()};
}

Outcome FoldItems(Tenant& tenant, const ItemUpdates& updates, Micros now) {
  Outcome outcome;
  for (const auto& [index, update] : std::views::enumerate(updates.items)) {
    Item item = update.Applied(EntryOf(tenant, update.id).item);
    if (outcome.Count(index, Check(item))) Upsert(tenant, std::move(item), now);
  }
  return outcome;
}

Outcome FoldItems(Tenant& tenant, const ItemDeletions& deletions, Micros now) {
  Outcome outcome;
  // Even an unknown id leaves its mark, since its events may still be on their way.
  for (const std::string& id : deletions.item_ids) outcome.accepted += Delete(tenant, id, now);
  const Catalog& catalog = *tenant.catalog.Read();
  for (uint32_t item = 0; deletions.written_before && item < catalog.size(); ++item) {
    const Catalog::Entry& entry = catalog[ItemIndex{item}];
    if (entry.standing == Standing::kListed && entry.written < *deletions.written_before) {
      outcome.accepted += Delete(tenant, entry.item.id, now);
    }
  }
  return outcome;
}

ItemIndex PutItem(Tenant& tenant, Catalog::Entry entry, Micros now) {
  const Micros wall = WallTime(tenant, now);
  const ItemIndex item = tenant.catalog.Write()->Put(std::move(entry), wall);
  UpdateMembers(tenant, {&item, 1}, wall);
  tenant.listing.Write()->SetItem(item, (*tenant.catalog.Read())[item]);
  tenant.idleness.Write()->Use(item);
  return item;
}

ItemIndex AdmitItem(Tenant& tenant, Catalog::Entry entry, Micros now) {
  if (tenant.catalog.Read()->HasTombstone(entry.item.id)) entry.standing = Standing::kDeleted;
  return PutItem(tenant, std::move(entry), now);
}

void AdvanceCatalog(Tenant& tenant, Micros now) {
  const Micros wall = WallTime(tenant, now);
  if (!tenant.catalog.Read()->HasWindowEdgeBy(wall)) return;
  const std::vector<ItemIndex> changed = tenant.catalog.Write()->Advance(wall);
  UpdateMembers(tenant, changed, wall);
}

void SettleUnlisted(Tenant& tenant, Micros now) {
  const Unlisted setting = tenant.settings.Read()->unlisted_items.value_or(Unlisted::kAuto);
  const bool hide = setting == Unlisted::kAuto ? tenant.listing.Read()->UpsertsPrevail()
                                               : setting == Unlisted::kHide;
  if (hide == tenant.catalog.Read()->hides_unlisted()) return;
  const std::vector<ItemIndex> changed = tenant.catalog.Write()->HideUnlisted(hide);
  UpdateMembers(tenant, changed, WallTime(tenant, now));
}

void RecountListing(Tenant& tenant) {
  const auto listing = tenant.listing.Write();
  listing->ClearEvents();
  ForEachAction(*tenant.histories.Read(),
                [&](const Action& action) { listing->AddEvent(action.time, action.item); });
}

}  // namespace longtail
