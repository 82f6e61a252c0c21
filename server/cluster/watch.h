#pragma once

#include <chrono>
#include <thread>

#include "core/base/guarded.h"
#include "server/cluster/cluster.h"

namespace longtail {

// A thread that asks the brokers, several times a second, whether the topic is there and is still
// the one that the replica follows. It also tells other replicas where this one is. Thread-safe.
class Watch {
 public:
  struct Verdict {
    absl::Status status;
    Fit fit = Fit::kContinues;  // Also while that is not known.
    uint64_t end = 0;           // Of the topic.
  };

  // The position has just been found to fit.
  Watch(std::unique_ptr<Cluster> cluster, const LogPosition& position);

  void Follow(const LogPosition& position) { shared_.Write()->position = position; }

  // The verdict is this error until the position has been found to fit again.
  void Doubt(const absl::Status& why);

  void Advertise(const std::string& address) { shared_.Write()->address = address; }

  Verdict verdict() const;
  Micros Now() const { return cluster_->Now(); }

 private:
  using Clock = std::chrono::steady_clock;
  struct Shared {
    LogPosition position;
    std::string address;
    Verdict verdict;
    Clock::time_point judged = Clock::now();
    uint64_t doubts = 0;
  };

  void Run(const std::stop_token& stop);
  Verdict Judge(const Shared& before);

  std::unique_ptr<Cluster> cluster_;
  Guarded<Shared> shared_;
  std::jthread thread_;
};

}  // namespace longtail
