#include "server/runtime/tutor.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/base/clock.h"

namespace longtail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A pass over the log waits for an import to end, but not for steady traffic to.
constexpr auto kQuiet = 300ms;
constexpr auto kPatience = 2s;

Clock::time_point RestAfter(Clock::time_point start, int times, Clock::duration least) {
  const Clock::time_point now = Clock::now();
  return now + std::max(least, times * (now - start));
}

}  // namespace

void Tutor::Resume() { learner_.Derive(Now()); }

bool Tutor::Step(bool insist, const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  const bool improved = Work(insist, stop);
  if (!stop.stop_requested() && !learner_.HasNews()) {
    published_ = start;
    published_actions_ = actions_.load();
  }
  return improved;
}

double Tutor::Lag() const {
  if (tenant_.counters.Read()->actions == published_actions_) return 0;
  return std::chrono::duration<double>(Clock::now() - published_.load()).count();
}

bool Tutor::Work(bool insist, const std::stop_token& stop) {
  const Clock::time_point now = Clock::now();
  if (IsBehind()) changed_ = now;
  actions_ = tenant_.counters.Read()->actions;
  if (insist && learner_.Unfitted() > 0) return Refit(stop);

  if (!learner_.NeedsRefit()) {
    fit_ = now;
  } else if (now - changed_ > kQuiet || (now - fit_ > kPatience && now > next_refit_)) {
    return Refit(stop);
  }
  if (learner_.Unlearned() > 0 && now > next_refresh_) {
    learner_.Refresh(Now(), stop);
    next_refresh_ = RestAfter(now, 10, 1s);
    return false;
  }
  learner_.Absorb();
  if (learner_.HasNews() && (insist || now > next_publish_)) {
    const Clock::time_point start = Clock::now();
    learner_.Publish(Now());
    next_publish_ = RestAfter(start, 20, 100ms);
  }
  return false;
}

bool Tutor::Refit(const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  learner_.Refit(Now(), stop);
  if (stop.stop_requested()) return false;
  fit_ = Clock::now();
  next_refit_ = RestAfter(start, 1, 0s);
  const std::chrono::duration<double> took = fit_ - start;
  const bool costly = took > 1s;
  spdlog::log(costly ? spdlog::level::info : spdlog::level::debug, "trained tenant {} in {:.1f} s",
              name_, took.count());
  return costly;
}

}  // namespace longtail
