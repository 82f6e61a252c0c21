#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/runtime/state.h"

namespace longtail {

// The one thread that changes a State. It commits what callers queue, in groups that share a sync,
// and takes snapshots. Callbacks run on that thread, and must be quick. Thread-safe.
class Journal {
 public:
  using Done = std::function<void(absl::StatusOr<Outcome>)>;

  explicit Journal(State& state);

  // Commits what is queued, and takes a last snapshot.
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // Calls `done` once the record is on disk and folded. `bytes` is about its size. If the queue is
  // full, returns RESOURCE_EXHAUSTED instead.
  absl::Status Append(Record record, size_t bytes, Done done);

  // Queues a decision, which nobody waits for, or drops it if the queue is full.
  void Offer(Record decision, size_t bytes);

  // Calls `done` once all that is queued now has been folded.
  void Sync(std::function<void()> done);

  void AskForSnapshot();

  uint64_t dropped_decisions() const { return dropped_decisions_; }

 private:
  struct Queue {
    std::vector<Record> records;
    std::vector<Done> waiters;  // For each record; null for a decision.
    std::vector<std::function<void()>> syncs;
    size_t write_bytes = 0;
    size_t decision_bytes = 0;
    bool snapshot = false;
    bool stop = false;

    bool IsUrgent() const { return write_bytes > 0 || !syncs.empty() || snapshot || stop; }
  };

  void Run();
  Queue Take();

  State& state_;
  std::atomic<uint64_t> dropped_decisions_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  Queue queue_;  // Guarded by `mutex_`.
  std::thread thread_;
};

}  // namespace longtail
