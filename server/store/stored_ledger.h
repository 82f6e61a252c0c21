#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/engine/ledger.h"
#include "server/store/database.h"

namespace longtail {

// The ledger in RocksDB. Its writes skip the write-ahead log, since folding the log again repeats
// them; so it must be flushed before a snapshot lets that part of the log go.
// Only the fold's thread may call it, except to list decisions.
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
  // Event ids wait until there are many, or for CommitEventIds.
  absl::Status Commit();
  absl::Status CommitEventIds();

  // Deletes the decisions made up to `until` for the visitor's key that has this hash.
  absl::Status Erase(std::string_view tenant, const std::array<char, 16>& digest, Micros until);

  // The time before which decisions are too old to be rewarded, or over `most_bytes`, if any are.
  absl::StatusOr<std::optional<Micros>> DueHorizon(Micros now, uint64_t most_bytes) const;

  // The fold finds no decision from before the horizon, whether or not it has been dropped yet.
  void set_horizon(Micros horizon) { horizon_ = horizon; }
  absl::Status DropExpired() const;

  struct Page {
    std::vector<KeptDecision> decisions;
    std::optional<Micros> next;  // Where to carry on.
  };

  // A tenant's committed decisions, oldest first, after a bounded amount of work.
  absl::StatusOr<Page> List(std::string_view tenant, Micros from) const;

  // The latest few thousand decisions for any of a visitor's keys, oldest first.
  absl::StatusOr<std::vector<KeptDecision>> ListOf(std::string_view tenant,
                                                   std::span<const std::string> keys) const;

 private:
  using Bytes = std::array<char, 16>;

  absl::Status CommitDecisions();

  // Visits an index prefix's entries from a serial down, with their decisions' keys, until `visit`
  // returns false.
  using Visit = std::function<bool(const rocksdb::Iterator&, std::string)>;
  static absl::Status Walk(rocksdb::Iterator& index, std::string_view tenant,
                           const std::string& prefix, uint64_t serial, const Visit& visit);
  std::unique_ptr<rocksdb::Iterator> OpenIndex() const;
  absl::StatusOr<std::optional<KeptDecision>> Load(const std::string& key) const;

  // The latest decision under an index prefix, before `at`, whose index value `matches`.
  absl::StatusOr<std::optional<KeptDecision>> Search(
      const LogPoint& at, const std::string& prefix,
      const std::function<bool(std::string_view)>& matches);

  // The time of the oldest decision on disk.
  absl::StatusOr<std::optional<Micros>> Oldest() const;

  const Database& database_;
  Micros horizon_ = 0;
  // Sorted in bulk, they cost the database a fifth of what they would one batch at a time.
  absl::flat_hash_map<Bytes, std::pair<Micros, uint64_t>> event_ids_;
  rocksdb::WriteBatch decisions_;
  std::unique_ptr<rocksdb::Iterator> index_;  // Kept between searches until the next commit.
};

}  // namespace longtail
