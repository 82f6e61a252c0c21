#pragma once

#include "core/engine/records.h"
#include "core/engine/tenant.h"

// The part of Fold that changes the catalogue. Each `now` is a log time.
namespace longtail {

Outcome FoldItems(Tenant& tenant, ItemUpserts& upserts, Micros now);
Outcome FoldItems(Tenant& tenant, const ItemUpdates& updates, Micros now);
Outcome FoldItems(Tenant& tenant, const ItemDeletions& deletions, Micros now);

// Adds or replaces an item, and keeps the exposure's members in step.
ItemIndex PutItem(Tenant& tenant, Catalog::Entry entry, Micros now);
// Adds an item that an event or a request has named, unless its tombstone keeps it deleted.
ItemIndex AdmitItem(Tenant& tenant, Catalog::Entry entry, Micros now);

// Opens and closes the items' windows.
void AdvanceCatalog(Tenant& tenant, Micros now);
// Hides or shows the ids that only events have named, as the settings or the latest events say.
void SettleUnlisted(Tenant& tenant, Micros now);
// Takes the latest events from the histories again, after those have changed in bulk.
void RecountListing(Tenant& tenant);

}  // namespace longtail
