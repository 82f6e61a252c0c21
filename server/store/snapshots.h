#pragma once

#include <cstdint>

#include "core/engine/tenant.h"
#include "server/store/database.h"

namespace longtail {

// How far the log has got.
struct LogPosition {
  uint64_t offset = 0;  // Of the next record.
  Micros time = 0;      // Of the last.
};

// Fills empty `tenants` from the current snapshot, if there is one, and says where it was taken.
absl::StatusOr<LogPosition> LoadSnapshot(const Database& database, Tenants& tenants);

// Replaces the current snapshot, all at once, and returns the new one's size in bytes.
absl::StatusOr<uint64_t> SaveSnapshot(const Database& database, const Tenants& tenants,
                                      LogPosition position);

}  // namespace longtail
