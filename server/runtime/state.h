#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "core/engine/tenant.h"
#include "server/log/log.h"
#include "server/store/purge.h"
#include "server/store/snapshots.h"
#include "server/store/stored_ledger.h"

namespace longtail {

// The tenants in memory, kept in step with the log and the snapshots that can rebuild them.
// One thread at a time may change it; any may use `tenants` and list the ledger's decisions.
class State {
 public:
  struct Options {
    std::string directory;
    uint64_t decision_bytes = 0;
    std::chrono::seconds snapshot_period{};  // The longest that a write waits for a snapshot.
  };

  // Loads the snapshot, and folds the log that follows it.
  static absl::StatusOr<std::unique_ptr<State>> Open(const Options& options);

  State(std::unique_ptr<Database> database, Options options);

  // Gives the records their log time, appends them, and folds them. Returns each one's outcome.
  std::vector<absl::StatusOr<Outcome>> Commit(std::vector<Record> records, bool sync);

  // Whether the log has grown, in size or in age, to where a snapshot pays.
  bool SnapshotIsDue() const;

  // Takes a snapshot, and drops the log behind it and the decisions that have expired or whose
  // users were deleted.
  absl::Status Snapshot();

  const Tenants& tenants() const { return tenants_; }
  const StoredLedger& ledger() const { return ledger_; }

 private:
  absl::Status Append(std::vector<Record>& records, bool sync);
  absl::StatusOr<Outcome> Apply(Record record);

  std::unique_ptr<Database> database_;
  Options options_;
  std::unique_ptr<Log> log_;
  StoredLedger ledger_;
  Purge purge_;
  Tenants tenants_;
  LogPosition position_;
  absl::Status broken_;  // Once a record is half folded, only a restart can make the facts right.
  uint64_t logged_bytes_ = 0;  // Since the last snapshot.
  uint64_t snapshot_bytes_ = 0;
  std::chrono::steady_clock::time_point snapshot_time_ = std::chrono::steady_clock::now();
};

}  // namespace longtail
