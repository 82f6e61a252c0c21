#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "server/log/log.h"
#include "server/runtime/log_clock.h"
#include "server/store/state.h"

namespace longtail {

// The one thread that changes a State. It hands the log what callers queue, in groups that share a
// sync, adds each day's sweeps, and takes snapshots. Callbacks run on that thread, and must be
// quick. Thread-safe.
//
// A method that returns an error, such as RESOURCE_EXHAUSTED for a full queue, never calls back.
class Journal {
 public:
  using Done = std::function<void(absl::Status)>;

  Journal(State& state, Log& log);
  ~Journal() { Stop(); }
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // Calls `done` once the record is durable and folded. `bytes` is about its size.
  absl::Status Append(Record record, size_t bytes, Submission::Done done);

  // Queues a decision, which nobody waits for, or drops it if the queue is full.
  void Offer(Record decision, size_t bytes);

  // Calls `done` once all that has been answered or queued by now is folded.
  absl::Status Sync(std::function<void()> done);

  // Calls `done` once the log has been folded up to that time, or with UNAVAILABLE if that takes
  // long.
  absl::Status Await(Micros time, Done done);
  Micros folded_time() const { return folded_time_; }
  uint64_t folded_offset() const { return folded_offset_; }

  // `done` may be null.
  void AskForSnapshot(Done done);

  // Commits what is queued, and takes a last snapshot. Later calls are UNAVAILABLE.
  void Stop();

  uint64_t dropped_decisions() const { return dropped_decisions_ + log_.health().lost_decisions; }
  uint64_t snapshot_failures() const { return snapshot_failures_; }

 private:
  struct Reader {
    Micros time = 0;
    std::chrono::steady_clock::time_point deadline;
    Done done;
  };

  // Bytes that wait. Once there are many, only tenants that have few may add more.
  class Room {
   public:
    explicit Room(size_t many) : many_(many) {}

    bool Claim(const std::string& tenant, size_t bytes);

   private:
    size_t many_;
    size_t total_ = 0;
    std::map<std::string, size_t> by_tenant_;
  };

  struct Queue {
    std::vector<Submission> group;
    std::vector<std::function<void()>> syncs;
    std::vector<Reader> readers;
    std::vector<Done> snapshots;
    Room writes{32 << 20};
    Room decisions{128 << 20};  // They must outwait a snapshot.
    bool urgent = false;        // Whether anyone waits.
  };

  absl::Status Enqueue(const std::function<absl::Status(Queue&)>& add);
  Micros ReadClock();
  void Run();
  Queue Take(bool busy, bool& stop);
  void AnswerReaders(bool stop);
  void AskForSweeps();
  void TakeSnapshot(const std::vector<Done>& waiters);

  State& state_;
  Log& log_;
  std::vector<Reader> readers_;  // The thread's own.
  std::atomic<size_t> reading_ = 0;
  std::atomic<Micros> folded_time_;
  std::atomic<Micros> folded_wall_ = 0;
  std::atomic<uint64_t> folded_offset_;
  std::atomic<uint64_t> dropped_decisions_ = 0;
  std::atomic<uint64_t> snapshot_failures_ = 0;
  std::mutex mutex_;  // Guards the next three.
  LogClock clock_;
  Queue queue_;
  bool stopped_ = false;
  std::condition_variable wake_;
  std::thread thread_;
};

}  // namespace longtail
