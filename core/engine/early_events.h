#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "core/engine/records.h"

namespace longtail {

struct EarlyEvent {
  Event event;
  uint64_t serial = 0;
  Micros heard = 0;         // Log time.
  bool remembered = false;  // Whether it has joined a history, or needs its list for that.
};

// Events that found no list, and wait a while for one: among replicas, a click can reach the log
// before the decision that another replica is still sending. Not thread-safe.
class EarlyEvents {
 public:
  static constexpr size_t kMost = 50'000;
  static constexpr Micros kPatience = 5 * kMinute;

  void Add(EarlyEvent early);

  // Removes those that name the decision, and those that name none but are its visitor's, are about
  // one of its items, and were heard after it was `served`. Oldest first.
  std::vector<EarlyEvent> TakeFor(const Decision& decision, Micros served);

  // Whether the oldest has waited too long, or there are too many.
  bool HasOverdue(Micros now) const {
    return !events_.empty() &&
           (events_.size() > kMost || now - events_.begin()->second.heard > kPatience);
  }

  EarlyEvent Take(uint64_t serial);

  const std::map<uint64_t, EarlyEvent>& by_serial() const { return events_; }

 private:
  std::map<uint64_t, EarlyEvent> events_;
  absl::btree_set<std::pair<uint64_t, uint64_t>> index_;  // A key's hash, and a serial.
};

// Apart, so that a flood of events that name no list cannot push out those that do.
struct WaitingRoom {
  EarlyEvents& For(const Event& event) { return event.recommendation_id.empty() ? unnamed : named; }

  EarlyEvents named;
  EarlyEvents unnamed;
};

}  // namespace longtail
