#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/runtime/tutor.h"

namespace longtail {

// A pool of low-priority threads that take turns with each tenant's tutor. Thread-safe.
class Training {
 public:
  using Done = std::function<void(absl::Status)>;

  // Resumes the tenants that exist before it returns. `improved` is called, on a thread of the
  // pool, when a model is worth storing.
  Training(const Tenants& tenants, size_t threads, std::function<void()> improved);
  ~Training() { Stop(); }
  Training(const Training&) = delete;
  Training& operator=(const Training&) = delete;

  // Calls `done` once the tenant's model has been trained afresh on all that is folded now.
  void Train(const std::string& tenant, Done done);

  // See Tutor::Lag.
  double Lag(const std::string& tenant) const;

  // Ends the work in progress, and answers all who wait, now or later, with UNAVAILABLE.
  void Stop();

 private:
  struct Pupil {
    Pupil(const std::string& name, std::shared_ptr<Tenant> own, const RunBoth& run_both)
        : tenant(std::move(own)), tutor(name, *tenant, run_both) {}

    std::shared_ptr<Tenant> tenant;

    Tutor tutor;  // Used by the one thread that set `busy`.
    bool busy = false;
    bool insisting = false;
    std::stop_source stop;
    std::vector<Done> waiters;
  };

  void Run();
  void Enroll();
  static void Dismiss(Pupil& pupil);
  void Attend(Pupil& pupil, std::unique_lock<std::mutex>& lock);

  const Tenants& tenants_;
  std::function<void()> improved_;
  RunBoth run_both_;
  mutable std::mutex mutex_;  // Guards the pupils and `stopped_`.
  std::condition_variable wake_;
  std::map<std::string, std::shared_ptr<Pupil>> pupils_;
  bool stopped_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace longtail
