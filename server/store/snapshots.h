#pragma once

#include "core/engine/tenant.h"
#include "server/store/database.h"

namespace longtail {

// How far the log has got.
struct LogPosition {
  uint64_t offset = 0;  // Of the next record.
  Micros time = 0;      // Of the last.
  Micros horizon = 0;   // Decisions from before this have expired.

  // Of the next message in a cluster's topic, with a hash of the one before. Zero on one node.
  uint64_t topic_offset = 0;
  uint64_t topic_hash = 0;
  uint64_t lineage = 0;  // The same in all copies of one cluster's data, whatever their topic.
};

// Where the current snapshot was taken.
absl::StatusOr<LogPosition> SnapshotPosition(const Database& database);

// Fills empty `tenants` from the current snapshot, if there is one, and says where it was taken.
absl::StatusOr<LogPosition> LoadSnapshot(const Database& database, Tenants& tenants);

// Replaces the current snapshot, all at once, and returns the new one's size in bytes.
absl::StatusOr<uint64_t> SaveSnapshot(const Database& database, const Tenants& tenants,
                                      const LogPosition& position);

}  // namespace longtail
