#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/bandit/bandit.h"
#include "core/engine/records.h"

namespace longtail {

// A decision, with what the fold added to it.
struct KeptDecision {
  struct Credit {
    uint32_t position = 0;
    std::optional<float> total;  // What the slot has earned with this event, once anything counts.
    uint64_t serial = 0;         // Of the event.
    bool reached = false;        // Whether that was a goal event.
    bool held = false;           // Round::held, if that event made the showing count.
  };

  // What events have done for a slot.
  struct Earnings {
    std::optional<Credit> first;
    std::optional<float> total;
    bool rewarded = false;  // Whether that has ever been above zero.
    bool reached = false;
    size_t credits = 0;
  };

  Earnings EarningsBefore(size_t position, uint64_t serial) const {
    Earnings sum;
    for (const Credit& credit : credits) {
      if (credit.position != position || credit.serial >= serial) continue;
      if (sum.credits++ == 0) sum.first = credit;
      sum.total = credit.total;
      sum.rewarded |= credit.total > 0;
      sum.reached |= credit.reached;
    }
    return sum;
  }

  Decision decision;
  Round round;
  bool teaches = true;  // False if its visitor was over their fair share.
  std::vector<Credit> credits;
  Micros served = 0;  // By the wall clock.
};

// A place in one tenant's log. Each event and each decision has the next serial.
struct LogPoint {
  std::string_view tenant;
  uint64_t serial = 0;
  Micros time = 0;
  Micros since = 0;  // Entries from before this belong to a deleted tenant of the same name.
};

// The facts that are too many for memory: event ids and recent decisions. Only the fold calls it.
//
// After a crash the ledger may be ahead of the snapshot that the fold starts from. So each entry
// has its serial, a read ignores entries from `at` onwards, and folding a record again gives the
// same result.
class Ledger {
 public:
  // How many of a visitor's latest decisions are searched for a showing.
  static constexpr size_t kSearchedDecisions = 200;

  virtual ~Ledger() = default;

  // For each id, whether an earlier event had it. Empty ids were never seen.
  virtual absl::StatusOr<std::vector<bool>> SeenEvents(const LogPoint& at,
                                                       std::span<const std::string_view> ids) = 0;
  virtual void RememberEvent(const LogPoint& at, std::string_view id) = 0;

  virtual void AddDecision(std::string_view tenant, const KeptDecision& kept) = 0;
  virtual void UpdateDecision(std::string_view tenant, const KeptDecision& kept) = 0;

  // The latest decision with this id.
  virtual absl::StatusOr<std::optional<KeptDecision>> FindDecision(const LogPoint& at,
                                                                   std::string_view id) = 0;

  // The latest decision, made no later than `until`, that showed the item to the visitor.
  virtual absl::StatusOr<std::optional<KeptDecision>> FindShowing(const LogPoint& at,
                                                                  std::string_view visitor_key,
                                                                  std::string_view item_id,
                                                                  Micros until) = 0;
};

}  // namespace longtail
