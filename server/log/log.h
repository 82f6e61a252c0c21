#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/clock.h"
#include "core/engine/records.h"

namespace longtail {

// A change on its way to the log.
struct Submission {
  using Done = std::function<void(absl::StatusOr<Outcome>)>;

  Record record;
  Done done;  // Null for a decision, which nobody waits for.
};

// Puts every change in one order, keeps it, and folds it into a State. Only the journal's thread
// calls it, and is called back, except where a method says otherwise.
class Log {
 public:
  struct Health {
    // Why writes are refused, or are taken and get nowhere.
    absl::Status Trouble() const {
      if (!writable.ok() || std::max(unread, unsent) < kStuck) return writable;
      return absl::UnavailableError(unread < kStuck
                                        ? "Kafka is not taking this replica's records"
                                        : "this replica is not reading Kafka's records");
    }
    // Whether the others' writes go on without it, so that its lists are growing stale. A snapshot
    // of a million items holds up the fold for a third of this.
    bool IsLeftBehind() const { return writable.ok() && unread >= 3 * kStuck; }

    static constexpr Micros kStuck = 10 * kSecond;

    absl::Status writable;
    absl::Status fatal;  // Why the process must end. A new start knows what to do.
    uint64_t lag = 0;    // Records that are in the log and not yet folded here.
    uint64_t lost_decisions = 0;
    Micros unread = 0;  // For how long there has been a lag and no progress.
    Micros unsent = 0;  // For how long records have waited to be sent, and none has come round.
  };

  virtual ~Log() = default;

  // Answers each submission once it is durable and folded, and calls each of `syncs` once all that
  // was answered or submitted anywhere before has been folded here, or cannot be.
  virtual void Submit(std::vector<Submission> group, std::vector<std::function<void()>> syncs) = 0;

  // Lets the decisions before `horizon` expire, at the same place in the log for all who fold it.
  virtual void Retire(Micros horizon) = 0;

  // Folds some of what has arrived since. Returns whether there may be more.
  virtual bool Advance() { return false; }

  // `wake` is called, on any thread, when Advance has work.
  virtual void OnArrival(const std::function<void()>& /*wake*/) {}

  // Tells other replicas where they can get a copy of this one's data. Any thread may call it.
  virtual void Advertise(const std::string& /*address*/) {}

  // Answers everyone who still waits. Nothing is submitted after it.
  virtual void Close() {}

  // Any thread may ask.
  virtual Health health() const = 0;
  // The wall clock, as all who share the log have it. Any thread may ask.
  virtual Micros Now() const { return longtail::Now(); }
};

}  // namespace longtail
