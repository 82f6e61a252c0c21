#pragma once

#include <atomic>
#include <chrono>
#include <stop_token>
#include <string>

#include "core/engine/learner.h"

namespace longtail {

// Decides, by the clock, what one tenant's learner does next. Each kind of work rests for a
// multiple of the time that it took, so training's share of the machine is bounded at any size.
// Not thread-safe.
class Tutor {
 public:
  Tutor(std::string name, Tenant& tenant, RunBoth run_both)
      : name_(std::move(name)), tenant_(tenant), learner_(tenant, 1, std::move(run_both)) {}

  // Makes a model that was loaded from a snapshot whole.
  void Resume();

  // Does what is due, or with `insist` trains afresh unless nothing is new. Returns whether the
  // model gained so much that it should be stored.
  bool Step(bool insist, const std::stop_token& stop);

  // Whether actions have come since the latest step began. Any thread may ask.
  bool IsBehind() const { return tenant_.counters.Read()->actions != actions_; }

  // Seconds for which the published model has lacked some action. Any thread may ask.
  double Lag() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool Work(bool insist, const std::stop_token& stop);

  bool Refit(const std::stop_token& stop);

  std::string name_;
  const Tenant& tenant_;
  Learner learner_;
  std::atomic<uint64_t> actions_ = 0;
  std::atomic<uint64_t> published_actions_ = 0;
  std::atomic<Clock::time_point> published_ = Clock::now();  // When the tenant had that many.
  Clock::time_point changed_;                                // When that count last moved.
  Clock::time_point fit_;  // When the model last had no need of a Refit.
  Clock::time_point next_refit_;
  Clock::time_point next_refresh_;
  Clock::time_point next_publish_;
};

}  // namespace longtail
