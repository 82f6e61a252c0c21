#pragma once

#include "core/engine/tenant.h"
#include "server/store/database.h"
#include "server/store/log_position.h"
#include "server/store/pieces.h"

namespace longtail {

// Where the current snapshot was taken.
absl::StatusOr<LogPosition> SnapshotPosition(const Database& database);

// Fills empty `tenants` from the current snapshot, if there is one, and says where it was taken.
absl::StatusOr<LogPosition> LoadSnapshot(const Database& database, Tenants& tenants,
                                         Pieces& pieces);

// Replaces the current snapshot, all at once, and returns the new one's size in bytes.
absl::StatusOr<uint64_t> SaveSnapshot(const Database& database, const Tenants& tenants,
                                      const Pieces& pieces, const LogPosition& position);

}  // namespace longtail
