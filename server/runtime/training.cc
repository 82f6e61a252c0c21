#include "server/runtime/training.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "server/runtime/two_threads.h"

namespace longtail {
namespace {

constexpr auto kTick = std::chrono::milliseconds(50);
constexpr int kNiceness = 10;
constexpr size_t kMostWaiters = 1000;

// Since Linux 6.12, a thread with a long time slice gives way at once to any that wakes.
void StandBack() {
  // As in <linux/sched/types.h>, which cannot be included beside this glibc's <sched.h>.
  struct {
    uint32_t size = 48, policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = std::max(kNiceness, getpriority(PRIO_PROCESS, 0));
    uint32_t priority = 0;
    uint64_t slice_ns = 20'000'000, deadline = 0, period = 0;
  } attributes;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

absl::Status Stopping() {
  return absl::UnavailableError("the server is stopping, or the tenant was deleted");
}

}  // namespace

Training::Training(const Tenants& tenants, size_t threads, std::function<void()> improved)
    : tenants_(tenants), improved_(std::move(improved)) {
  if (threads > 1) run_both_ = RunOnTwoThreads;
  Enroll();
  for (auto& [name, pupil] : pupils_) pupil->tutor.Resume();
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { Run(); });
}

void Training::Train(const std::string& tenant, Done done) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return done(Stopping());
  Enroll();
  const auto found = pupils_.find(tenant);
  if (found == pupils_.end()) return done(absl::OkStatus());
  Pupil& pupil = *found->second;
  if (pupil.waiters.size() == kMostWaiters) {
    return done(absl::ResourceExhaustedError("too many calls are waiting for training"));
  }
  pupil.waiters.push_back(std::move(done));
  // A pass that started by itself, on a log that has grown since, would only have to be repeated.
  if (pupil.busy && !pupil.insisting && pupil.tutor.IsBehind()) pupil.stop.request_stop();
  wake_.notify_one();
}

double Training::Lag(const std::string& tenant) const {
  const std::scoped_lock lock(mutex_);
  const auto found = pupils_.find(tenant);
  return found == pupils_.end() ? 0 : found->second->tutor.Lag();
}

void Training::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    for (auto& [name, pupil] : pupils_) Dismiss(*pupil);
  }
  wake_.notify_all();
  threads_.clear();
}

void Training::Enroll() {
  std::erase_if(pupils_, [&](const auto& entry) {
    const bool deleted = tenants_.Find(entry.first) != entry.second->tenant;
    if (deleted) Dismiss(*entry.second);
    return deleted;
  });
  for (const auto& [name, tenant] : tenants_.List()) {
    if (!pupils_.contains(name)) pupils_[name] = std::make_shared<Pupil>(name, tenant, run_both_);
  }
}

void Training::Dismiss(Pupil& pupil) {
  pupil.stop.request_stop();
  for (const Done& done : std::exchange(pupil.waiters, {})) done(Stopping());
}

void Training::Run() {
  StandBack();
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    Enroll();
    for (const auto& [name, pupil] :
         std::map(pupils_)) {  // A copy, since Attend lets go of the lock.
      if (!pupil->busy && !stopped_) Attend(*pupil, lock);
    }
    if (!stopped_) wake_.wait_for(lock, kTick);
  }
}

void Training::Attend(Pupil& pupil, std::unique_lock<std::mutex>& lock) {
  const std::vector<Done> waiters = std::exchange(pupil.waiters, {});
  pupil.busy = true;
  pupil.insisting = !waiters.empty();
  pupil.stop = {};
  const std::stop_token stop = pupil.stop.get_token();
  lock.unlock();
  if (pupil.tutor.Step(!waiters.empty(), stop)) improved_();
  for (const Done& done : waiters) done(stop.stop_requested() ? Stopping() : absl::OkStatus());
  lock.lock();
  pupil.busy = false;
}

}  // namespace longtail
