#pragma once

#include <future>

#include "core/engine/tenant.h"
#include "server/store/stored_ledger.h"

namespace longtail {

// Takes deleted users' decisions off the disk. The rest of their data goes with the log and the
// old snapshot, whenever a snapshot is taken. Only the fold's thread may call it.
class Purge {
 public:
  Purge(const Database& database, StoredLedger& ledger) : database_(database), ledger_(ledger) {}

  // Deletes the decisions of users deleted since the last purge that finished, and rewrites the
  // files that held them in the background. Call it just after a snapshot, taken at log time `now`.
  absl::Status Start(const Tenants& tenants, Micros now);

  bool IsRunning() const;

  // Whether a purge was put off, because the one before was still running, or failed.
  bool is_owed() const { return owed_; }

 private:
  const Database& database_;
  StoredLedger& ledger_;
  bool owed_ = false;
  std::future<absl::Status> rewriting_;
};

}  // namespace longtail
