#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/store/database.h"
#include "server/store/decision_keys.h"

namespace longtail {

// The decisions that the ledger has committed to the database. Thread-safe.
class Decisions {
 public:
  explicit Decisions(const Database& database) : database_(database) {}

  absl::StatusOr<std::optional<KeptDecision>> Load(const std::string& key) const;

  // Visits the index's entries for a prefix, from a serial down, until `visit` returns false.
  std::unique_ptr<rocksdb::Iterator> OpenIndex() const;
  static absl::Status Walk(rocksdb::Iterator& index, const std::string& prefix, uint64_t serial,
                           const std::function<bool(const IndexEntry&)>& visit);

  struct Page {
    std::vector<KeptDecision> decisions;
    std::optional<Micros> next;  // Where to carry on.
  };
  // A tenant's decisions, oldest first, after a bounded amount of work.
  absl::StatusOr<Page> List(std::string_view tenant, Micros from) const;

  // The latest few thousand decisions for any of a visitor's keys, oldest first.
  absl::StatusOr<std::vector<KeptDecision>> ListOf(std::string_view tenant,
                                                   std::span<const std::string> keys) const;

  // The time before which decisions are too old to be rewarded, or over `most_bytes`, if any are.
  absl::StatusOr<std::optional<Micros>> DueHorizon(Micros now, uint64_t most_bytes) const;
  absl::Status DropBefore(Micros horizon) const;

 private:
  absl::StatusOr<std::optional<Micros>> OldestTime() const;

  const Database& database_;
};

absl::StatusOr<KeptDecision> UnsealDecision(std::string_view sealed);

}  // namespace longtail
