#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/engine/ledger.h"
#include "server/store/database.h"

namespace longtail {

// The ledger in RocksDB. Its writes skip the write-ahead log, since folding the log again repeats
// them; so it must be flushed before a snapshot lets that part of the log go.
// Only the fold's thread may call it, except for List.
class StoredLedger : public Ledger {
 public:
  explicit StoredLedger(const Database& database) : database_(database) {}

  absl::StatusOr<std::vector<bool>> SeenEvents(const LogPoint& at,
                                               std::span<const std::string_view> ids) override;
  void RememberEvent(const LogPoint& at, std::string_view id) override;
  void AddDecision(std::string_view tenant, const KeptDecision& kept) override;
  void UpdateDecision(std::string_view tenant, const KeptDecision& kept) override;
  absl::StatusOr<std::optional<KeptDecision>> FindDecision(const LogPoint& at,
                                                           std::string_view id) override;
  absl::StatusOr<std::optional<KeptDecision>> FindShowing(const LogPoint& at,
                                                          std::string_view visitor_key,
                                                          std::string_view item_id,
                                                          Micros until) override;

  // Hands waiting writes to the database. After a failure they still wait.
  absl::Status Commit();

  // Puts all writes on disk.
  absl::Status Flush();

  // Drops decisions that are too old to be rewarded, and the oldest of those over `most_bytes`.
  absl::Status Expire(Micros now, uint64_t most_bytes);

  struct Page {
    std::vector<KeptDecision> decisions;
    std::string next;  // Where to carry on, or empty at the end.
  };

  // A tenant's committed decisions, oldest first, after a bounded amount of work.
  absl::StatusOr<Page> List(std::string_view tenant, const std::string& from) const;

 private:
  absl::Status Commit(rocksdb::WriteBatch& batch) const;

  // The latest decision under an index prefix, before `at`, whose index value `matches`.
  absl::StatusOr<std::optional<KeptDecision>> Search(
      const LogPoint& at, const std::string& prefix,
      const std::function<bool(std::string_view)>& matches);

  const Database& database_;
  rocksdb::WriteBatch event_ids_;
  rocksdb::WriteBatch decisions_;
};

}  // namespace longtail
