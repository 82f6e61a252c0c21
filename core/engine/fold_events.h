#pragma once

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/ledger.h"
#include "core/engine/records.h"
#include "core/engine/tenant.h"

namespace longtail {

// The part of Fold that deals with feedback: it drops repeats, credits each event to the showing
// that led to it, and adds it to its user's history.
absl::StatusOr<Outcome> FoldEvents(std::span<Event> events, std::string_view tenant_name,
                                   Tenant& tenant, Ledger& ledger, Micros now);

}  // namespace longtail
