#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "core/engine/tenant.h"
#include "server/store/purge.h"
#include "server/store/snapshots.h"
#include "server/store/stored_ledger.h"

namespace longtail {

// The tenants in memory, with the snapshot from which the log can rebuild them. One thread at a
// time may change it; any may use `tenants`, `database` and `decisions`.
class State {
 public:
  struct Options {
    std::string directory;
    uint64_t decision_bytes = 0;
    std::chrono::seconds snapshot_period{};  // The longest that a write waits for a snapshot.
  };

  // Loads the snapshot.
  static absl::StatusOr<std::unique_ptr<State>> Open(const Options& options);

  State(std::unique_ptr<Database> database, Options options);

  // Fails if records cannot be folded now. Call it before each group of them, and after.
  absl::Status Settle();

  // After a failure to write, tries to make the store take writes again, at most once a second.
  absl::Status Mend();

  // Folds the log's next record, which the position must have stamped.
  absl::StatusOr<Outcome> Apply(Record record);

  // Counts bytes that a start would have to fold again.
  void Logged(uint64_t bytes) { logged_bytes_ += bytes; }

  // The time before which decisions should expire, by age or for room, if there are any.
  absl::StatusOr<std::optional<Micros>> DueHorizon() const;
  void SetHorizon(Micros horizon) { position_.horizon = std::max(position_.horizon, horizon); }

  // Whether the log has grown, in size or in age, to where a snapshot pays.
  bool SnapshotIsDue() const;

  // Takes a snapshot, and drops the log behind it and the decisions that have expired or whose
  // users were deleted.
  absl::Status Snapshot();

  const Options& options() const { return options_; }
  const Database& database() const { return *database_; }
  const Tenants& tenants() const { return tenants_; }
  Decisions decisions() const { return Decisions(*database_); }
  const LogPosition& position() const { return position_; }
  LogPosition& position() { return position_; }
  Pieces& pieces() { return pieces_; }

 private:
  // Lets go of what the log would not need again, were it folded from the snapshot just loaded or
  // taken.
  absl::Status Prune();
  std::unique_ptr<Database> database_;
  Options options_;
  LogPosition position_;
  Pieces pieces_;
  StoredLedger ledger_;
  Purge purge_;
  Tenants tenants_;
  absl::Status broken_;  // Once a record is half folded, only a restart can make the facts right.
  uint64_t logged_bytes_ = 0;  // Since the last snapshot.
  uint64_t snapshot_bytes_ = 0;
  std::chrono::steady_clock::time_point next_mending_;
  std::chrono::steady_clock::time_point snapshot_time_ = std::chrono::steady_clock::now();
};

}  // namespace longtail
