#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "core/engine/query.h"
#include "core/engine/records.h"
#include "core/engine/tenant.h"

namespace longtail {

// Makes a list: retrieve, blend, per-arm LinUCB, then MOOB. It changes nothing; the caller gives
// the decision an id if it has none, and logs it. Thread-safe.
//
// `seed` decides the random slots alone. All else follows from the tenant's state and the query,
// which is what makes the slots' propensities true.
absl::StatusOr<Decision> Recommend(const Tenants& tenants, std::string_view tenant_name,
                                   const Query& query, Micros now, uint64_t seed);

}  // namespace longtail
