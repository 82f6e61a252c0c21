#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/base/random.h"
#include "core/embedding/factors.h"
#include "core/embedding/preferences.h"

namespace longtail {

// Runs two jobs at once, the first on the calling thread, and returns when both are done.
using RunBoth = std::function<void(const std::function<void()>&, const std::function<void()>&)>;

struct EbprcOptions {
  size_t factors = 32;
  StepRule rule;
  uint64_t seed = 1;
  RunBoth run_both;  // If set, samples are drawn beside the descent, with the same result.
};

// Draws EBPRC's samples and descends on them. With λ = 0 it is BPR. Not thread-safe.
class Ebprc {
 public:
  explicit Ebprc(const EbprcOptions& options)
      : rule_(options.rule),
        run_both_(options.run_both),
        factors_(options.factors),
        random_(options.seed) {}

  void Grow(size_t users, size_t items) { factors_.Grow(users, items, random_); }

  // Each epoch takes a step for each liked (user, item) pair. All must have been grown.
  void Train(const Preferences& preferences, size_t epochs, const std::stop_token& stop = {});

  // A few steps for one new action. `touched` is the user's whole row, `item` included.
  void Learn(UserIndex user, ItemIndex item, std::span<const ScoredItem> touched);

  const Factors& factors() const { return factors_; }
  Factors& factors() { return factors_; }

 private:
  // Up to `count` steps, each for the item that `pick` gives for its number, if it gives one.
  void Draw(UserIndex user, size_t count, std::span<const ScoredItem> touched, const auto& pick);
  // Moves the steps that have been drawn to `block`, in the order in which to take them.
  void Deal(std::vector<Step>& block);

  StepRule rule_;
  RunBoth run_both_;
  Factors factors_;
  alignas(64) Random random_;  // From here on, what drawing writes.
  std::vector<Step> steps_;    // Drawn ahead, so that their vectors can be prefetched.
};

}  // namespace longtail
