#include "server/runtime/journal.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "core/base/clock.h"
#include "core/engine/sweep.h"

namespace longtail {
namespace {

constexpr size_t kMostReaders = 4096;
constexpr auto kReaderPatience = std::chrono::seconds(2);
// Decisions wait this long for company, which saves a wake-up and a write for each.
constexpr auto kLinger = std::chrono::milliseconds(5);

absl::Status TooManyReaders() {
  return absl::ResourceExhaustedError("too many calls are waiting for the log");
}

}  // namespace

bool Journal::Room::Claim(const std::string& tenant, size_t bytes) {
  constexpr size_t kOverhead = 512;  // Of any queued record.
  if (total_ > 2 * many_) return false;
  size_t& own = by_tenant_[tenant];
  if (total_ > many_ && own > many_ / 8) return false;
  own += bytes + kOverhead;
  total_ += bytes + kOverhead;
  return true;
}

Journal::Journal(State& state, Log& log)
    : state_(state),
      log_(log),
      folded_time_(state.position().time),
      folded_offset_(state.position().offset) {
  log_.OnArrival([this] { Enqueue([](Queue&) { return absl::OkStatus(); }).IgnoreError(); });
  thread_ = std::thread([this] { Run(); });
}

void Journal::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(stopped_, true)) return;
  }
  wake_.notify_one();
  thread_.join();
}

absl::Status Journal::Enqueue(const std::function<absl::Status(Queue&)>& add) {
  {
    const std::scoped_lock lock(mutex_);
    if (stopped_) return absl::UnavailableError("the server is stopping");
    RETURN_IF_ERROR(add(queue_));
    if (std::exchange(queue_.urgent, true)) return absl::OkStatus();
  }
  wake_.notify_one();
  return absl::OkStatus();
}

absl::Status Journal::Append(Record record, size_t bytes, Submission::Done done) {
  return Enqueue([&](Queue& queue) {
    if (!queue.writes.Claim(record.tenant, bytes)) {
      return absl::ResourceExhaustedError("too many writes are waiting for the log");
    }
    record.time = ReadClock();
    queue.group.push_back({std::move(record), std::move(done)});
    return absl::OkStatus();
  });
}

void Journal::Offer(Record decision, size_t bytes) {
  std::unique_lock lock(mutex_);
  if (stopped_ || !queue_.decisions.Claim(decision.tenant, bytes)) {
    ++dropped_decisions_;
    return;
  }
  // It follows all that has been folded, even if another replica's clock is a little ahead.
  const Micros now = ReadClock();
  const Micros folded = folded_wall_;
  decision.time = folded < now + (5 * kSecond) ? std::max(folded, now) : now;
  queue_.group.push_back({std::move(decision)});
  if (queue_.group.size() > 1) return;
  lock.unlock();
  wake_.notify_one();
}

absl::Status Journal::Sync(std::function<void()> done) {
  return Enqueue([&](Queue& queue) {
    if (reading_ >= kMostReaders) return TooManyReaders();
    ++reading_;
    queue.syncs.emplace_back([this, done = std::move(done)] {
      --reading_;
      done();
    });
    return absl::OkStatus();
  });
}

absl::Status Journal::Await(Micros time, Done done) {
  return Enqueue([&](Queue& queue) {
    if (reading_ >= kMostReaders) return TooManyReaders();
    ++reading_;
    queue.readers.push_back(
        {time, std::chrono::steady_clock::now() + kReaderPatience, std::move(done)});
    return absl::OkStatus();
  });
}

void Journal::AskForSnapshot(Done done) {
  const absl::Status queued = Enqueue([&](Queue& queue) {
    queue.snapshots.push_back(done);
    return absl::OkStatus();
  });
  if (!queued.ok() && done) done(queued);
}

Micros Journal::ReadClock() { return clock_.Read(log_.Now(), Uptime()); }

Journal::Queue Journal::Take(bool busy, bool& stop) {
  std::unique_lock lock(mutex_);
  if (!busy) {
    const auto is_urgent = [&] { return queue_.urgent || stopped_; };
    wake_.wait_for(lock, std::chrono::milliseconds(200),
                   [&] { return is_urgent() || !queue_.group.empty(); });
    wake_.wait_for(lock, kLinger, is_urgent);
  }
  stop = stopped_;
  return std::exchange(queue_, {});
}

void Journal::Run() {
  for (bool busy = true, stop = false; !stop;) {
    Queue queue = Take(busy, stop);
    std::ranges::move(queue.readers, std::back_inserter(readers_));
    log_.Submit(std::move(queue.group), std::move(queue.syncs));
    busy = log_.Advance();
    if (stop) log_.Close();
    const Micros now = state_.position().time;
    if (folded_time_.exchange(now) / kDay != now / kDay) AskForSweeps();
    folded_wall_ = state_.position().wall();
    folded_offset_ = state_.position().offset;
    AnswerReaders(stop);
    if (stop || !queue.snapshots.empty() || state_.SnapshotIsDue()) TakeSnapshot(queue.snapshots);
  }
}

void Journal::AnswerReaders(bool stop) {
  if (readers_.empty()) return;
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(readers_, [&](const Reader& reader) {
    const bool folded = reader.time <= folded_time_;
    if (!folded && !stop && now < reader.deadline) return false;
    --reading_;
    reader.done(folded ? absl::OkStatus()
                       : absl::UnavailableError(
                             "this server does not yet have the write that sync_token stands for"));
    return true;
  });
}

// Every replica asks, and the fold takes the first. One that fails is made up for the next day.
void Journal::AskForSweeps() {
  for (const auto& [name, tenant] : state_.tenants().List()) {
    if (!NeedsSweeps(*tenant, {})) continue;
    Append({name, Sweep{}}, 0, [](const absl::StatusOr<Outcome>& /*outcome*/) {}).IgnoreError();
  }
}

void Journal::TakeSnapshot(const std::vector<Done>& waiters) {
  const absl::StatusOr<std::optional<Micros>> horizon = state_.DueHorizon();
  if (horizon.ok() && *horizon) log_.Retire(**horizon);
  absl::Status status = state_.Snapshot();
  status.Update(horizon.status());
  if (!status.ok()) {
    ++snapshot_failures_;
    spdlog::error("could not take a snapshot, so the log is kept: {}", status.ToString());
  }
  for (const Done& done : waiters) {
    if (done) done(status);
  }
}

}  // namespace longtail
