#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/engine/ledger.h"
#include "server/store/decisions.h"
#include "server/store/event_ids.h"

namespace longtail {

// The ledger in RocksDB. Its writes skip the write-ahead log, since folding the log again repeats
// them; so it must be flushed before a snapshot lets that part of the log go.
// Only the fold's thread may call it.
class StoredLedger : public Ledger {
 public:
  // It borrows `horizon`, and finds no decision from before it, dropped yet or not.
  StoredLedger(const Database& database, const Micros& horizon)
      : database_(database), horizon_(horizon), event_ids_(database), committed_(database) {}

  absl::StatusOr<std::vector<bool>> SeenEvents(const LogPoint& at,
                                               std::span<const std::string_view> ids) override {
    return event_ids_.Seen(at, ids);
  }
  void RememberEvent(const LogPoint& at, std::string_view id) override {
    event_ids_.Remember(at, id);
  }
  void AddDecision(std::string_view tenant, const KeptDecision& kept) override;
  void UpdateDecision(std::string_view tenant, const KeptDecision& kept) override;
  absl::StatusOr<std::optional<KeptDecision>> FindDecision(const LogPoint& at,
                                                           std::string_view id) override;
  absl::StatusOr<std::optional<KeptDecision>> FindShowing(const LogPoint& at,
                                                          std::string_view visitor_key,
                                                          std::string_view item_id,
                                                          Micros until) override;

  // Hands waiting writes to the database. After a failure they still wait.
  // Event ids wait until there are many, or for CommitEventIds.
  absl::Status Commit();
  absl::Status CommitEventIds() { return event_ids_.Commit(); }

  // Deletes the decisions made up to `until` for the visitor's key that has this hash.
  absl::Status Erase(std::string_view tenant, const std::array<char, 16>& digest, Micros until);

 private:
  absl::Status CommitDecisions();

  // The latest decision under an index prefix, before `at`, whose entry `matches`.
  absl::StatusOr<std::optional<KeptDecision>> Search(
      const LogPoint& at, const std::string& prefix,
      const std::function<bool(const IndexEntry&)>& matches);

  const Database& database_;
  const Micros& horizon_;
  EventIds event_ids_;
  Decisions committed_;
  rocksdb::WriteBatch waiting_;               // Decisions, and their entries in the index.
  std::unique_ptr<rocksdb::Iterator> index_;  // Kept between searches until the next commit.
};

}  // namespace longtail
