#include "server/runtime/journal.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace longtail {
namespace {

constexpr size_t kMostWriteBytes = 32 << 20;
constexpr size_t kMostDecisionBytes = 64 << 20;
constexpr size_t kOverheadBytes = 512;  // Of any queued record.
// Decisions wait this long for company, which saves a wake-up and a write for each.
constexpr auto kLinger = std::chrono::milliseconds(5);

}  // namespace

Journal::Journal(State& state) : state_(state), thread_([this] { Run(); }) {}

Journal::~Journal() {
  {
    const std::scoped_lock lock(mutex_);
    queue_.stop = true;
  }
  wake_.notify_one();
  thread_.join();
}

absl::Status Journal::Append(Record record, size_t bytes, Done done) {
  {
    const std::scoped_lock lock(mutex_);
    if (queue_.write_bytes > kMostWriteBytes) {
      return absl::ResourceExhaustedError("too many writes are waiting for the disk");
    }
    queue_.write_bytes += bytes + kOverheadBytes;
    queue_.records.push_back(std::move(record));
    queue_.waiters.push_back(std::move(done));
  }
  wake_.notify_one();
  return absl::OkStatus();
}

void Journal::Offer(Record decision, size_t bytes) {
  std::unique_lock lock(mutex_);
  if (queue_.decision_bytes > kMostDecisionBytes) {
    ++dropped_decisions_;
    return;
  }
  queue_.decision_bytes += bytes + kOverheadBytes;
  queue_.records.push_back(std::move(decision));
  queue_.waiters.emplace_back();
  if (queue_.records.size() > 1) return;
  lock.unlock();
  wake_.notify_one();
}

void Journal::Sync(std::function<void()> done) {
  const std::scoped_lock lock(mutex_);
  queue_.syncs.push_back(std::move(done));
  wake_.notify_one();
}

void Journal::AskForSnapshot() {
  const std::scoped_lock lock(mutex_);
  queue_.snapshot = true;
  wake_.notify_one();
}

Journal::Queue Journal::Take() {
  std::unique_lock lock(mutex_);
  wake_.wait_for(lock, std::chrono::seconds(1),
                 [&] { return queue_.IsUrgent() || !queue_.records.empty(); });
  wake_.wait_for(lock, kLinger, [&] { return queue_.IsUrgent(); });
  return std::exchange(queue_, {});
}

void Journal::Run() {
  for (bool stop = false; !stop;) {
    Queue group = Take();
    stop = group.stop;
    if (!group.records.empty()) {
      auto outcomes = state_.Commit(std::move(group.records), group.write_bytes > 0);
      for (size_t i = 0; i < outcomes.size(); ++i) {
        if (group.waiters[i]) {
          group.waiters[i](std::move(outcomes[i]));
        } else if (!outcomes[i].ok()) {
          ++dropped_decisions_;
        }
      }
    }
    for (const auto& sync : group.syncs) sync();
    if (!stop && !group.snapshot && !state_.SnapshotIsDue()) continue;
    if (const absl::Status status = state_.Snapshot(); !status.ok()) {
      spdlog::error("could not take a snapshot, so the log is kept: {}", status.ToString());
    }
  }
}

}  // namespace longtail
