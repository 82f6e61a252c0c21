#pragma once

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/ledger.h"
#include "core/engine/records.h"
#include "core/engine/tenant.h"

// The part of Fold that deals with feedback.
namespace longtail {

// Drops repeats, credits each event to the showing that led to it, and adds it to its user's
// history. With `may_be_early`, an event that finds no list waits for one.
absl::StatusOr<Outcome> FoldEvents(std::span<Event> events, std::string_view tenant_name,
                                   Tenant& tenant, Ledger& ledger, Micros now, bool may_be_early);

// Credits a new decision with the events that waited for it.
void FoldEarlyEvents(Tenant& tenant, KeptDecision& kept);

// Gives up on the events that have waited too long.
void DismissEarlyEvents(Tenant& tenant, Micros now);

}  // namespace longtail
