#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/engine/ledger.h"
#include "server/store/database.h"

namespace longtail {

// The ids of the events that have been folded in the last year. Not thread-safe.
class EventIds {
 public:
  static constexpr Micros kLifetime = 365 * kDay;

  explicit EventIds(const Database& database) : database_(database) {}

  // As Ledger describes them.
  absl::StatusOr<std::vector<bool>> Seen(const LogPoint& at,
                                         std::span<const std::string_view> ids) const;
  void Remember(const LogPoint& at, std::string_view id);

  // Hands the ids that wait to the database. After a failure they still wait.
  absl::Status Commit();

  // Sorted in bulk, ids cost the database a fifth of what they would one batch at a time.
  bool many_wait() const { return waiting_.size() >= 50'000; }

 private:
  using Key = std::array<char, 16>;
  struct Sighting {
    Micros time = 0;
    uint64_t serial = 0;
  };

  const Database& database_;
  absl::flat_hash_map<Key, Sighting> waiting_;
};

}  // namespace longtail
