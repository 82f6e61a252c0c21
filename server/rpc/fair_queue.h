#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <string>

namespace longtail {

// Waiting work, of which each tenant gets an equal share of time and, when it is full, of room.
// Not thread-safe.
template <typename Work>
class FairQueue {
 public:
  using Clock = std::chrono::steady_clock;

  void Push(const std::string& tenant, Work work, size_t bytes) {
    Line& line = lines_[tenant];
    // A tenant saves up no time by being idle.
    if (line.waiting.empty()) line.spent = std::max(line.spent, served_);
    line.waiting.push_back({work, bytes});
    line.bytes += bytes;
    bytes_ += bytes;
  }

  // Removes the latest work of the tenant that has the most waiting.
  Work Shed() {
    const auto fullest =
        std::ranges::max_element(lines_, {}, [](const auto& entry) { return entry.second.bytes; });
    const Waiting last = fullest->second.waiting.back();
    fullest->second.waiting.pop_back();
    Forget(fullest, last);
    return last.work;
  }

  // Runs the oldest work of the tenant that has had the least time.
  void RunNext(const auto& run) {
    const auto next = std::ranges::min_element(lines_, {}, [](const auto& entry) {
      return entry.second.waiting.empty() ? Clock::duration::max() : entry.second.spent;
    });
    const Waiting first = next->second.waiting.front();
    next->second.waiting.pop_front();
    served_ = next->second.spent;
    const Clock::time_point start = Clock::now();
    run(first.work);
    next->second.spent += Clock::now() - start;
    Forget(next, first);
  }

  bool empty() const { return bytes_ == 0; }
  size_t bytes() const { return bytes_; }

 private:
  struct Waiting {
    Work work;
    size_t bytes;  // Above zero.
  };

  struct Line {
    std::deque<Waiting> waiting;
    size_t bytes = 0;
    Clock::duration spent{};
  };

  void Forget(typename std::map<std::string, Line>::iterator line, const Waiting& gone) {
    constexpr size_t kMostIdleLines = 16;
    line->second.bytes -= gone.bytes;
    bytes_ -= gone.bytes;
    if (line->second.waiting.empty() && lines_.size() > kMostIdleLines) lines_.erase(line);
  }

  std::map<std::string, Line> lines_;
  size_t bytes_ = 0;
  Clock::duration served_{};
};

}  // namespace longtail
