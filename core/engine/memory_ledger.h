#pragma once

#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/engine/ledger.h"

namespace longtail {

// The ledger of one tenant that is never restarted: for simulations, evaluation and tests.
class MemoryLedger : public Ledger {
 public:
  static constexpr size_t kMostDecisions = 50'000;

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

 private:
  KeptDecision* Find(uint64_t serial);

  absl::flat_hash_set<std::string> event_ids_;
  std::deque<KeptDecision> decisions_;  // By serial.
  absl::flat_hash_map<std::string, uint64_t> by_id_;
  absl::flat_hash_map<std::string, std::vector<uint64_t>> by_visitor_;
};

}  // namespace longtail
