#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "core/base/random.h"
#include "core/embedding/factors.h"
#include "core/embedding/preferences.h"

namespace longtail {

struct EbprcOptions {
  size_t factors = 32;
  StepRule rule;
  uint64_t seed = 1;
};

// Draws EBPRC's samples and descends on them. With λ = 0 it is BPR. Not thread-safe.
class Ebprc {
 public:
  explicit Ebprc(const EbprcOptions& options)
      : rule_(options.rule), random_(options.seed), factors_(options.factors) {}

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
  void Flush();

  StepRule rule_;
  Random random_;
  Factors factors_;
  std::vector<Step> interleaved_;
  std::vector<Step> steps_;  // Drawn ahead, so that their vectors can be prefetched.
};

}  // namespace longtail
