#pragma once

#include <array>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "core/bandit/arm.h"
#include "core/base/item_set.h"

namespace longtail {

// What is left of evidence after so many epochs.
double DecayOver(int64_t epochs);

// A LinUCB model for each item that has been shown, under a prior learned across all of them.
//
// No showing works on all the arms. A tour goes round them a few at a time: it applies decay,
// evicts those with next to no evidence, and gathers what the next prior is estimated from. Not
// thread-safe.
class Arms {
 public:
  struct Entry {
    ItemIndex item;
    int64_t epoch;  // To which its evidence has been decayed.
    Arm arm;
  };

  struct State {
    Prior prior = {.constant = 6, .others = 30};
    int64_t epoch = 0;
    uint64_t showings = 0;
    uint64_t unspent = 0;  // Showings that have not yet paid for a step of the tour.
    uint64_t cursor = 0;
    // Σ(1 − λ·A⁻¹_kk) and Σθ_k² so far in this tour, for the constant and for the rest.
    std::array<double, 2> determined{};
    std::array<double, 2> squares{};
  };

  // Null if the item has none.
  const Arm* Find(ItemIndex item) const;

  std::vector<Arm::Estimate> Predict(std::span<const ItemIndex> items,
                                     const Context& context) const;
  void Observe(ItemIndex item, std::span<const float> x, double weight, double reward);

  // Advances the tour in proportion to `showings`. `dispersion` is the rewards' variance for each
  // unit of their mean.
  void Tend(size_t showings, size_t dimensions, double dispersion);

  void Forget(const ItemSet& items);
  void SetEpoch(int64_t epoch) { state_.epoch = epoch; }

  const State& state() const { return state_; }
  const std::deque<Entry>& entries() const { return entries_; }
  size_t size() const { return entries_.size(); }

  // The state first, and then the entries in their order.
  void Restore(const State& state) { state_ = state; }
  void Restore(ItemIndex item, int64_t epoch, Arm::Evidence evidence);

 private:
  void CatchUp(Entry& entry) const;
  void Evict(size_t place);
  void LearnPrior(double dispersion);

  State state_;
  std::deque<Entry> entries_;
  absl::flat_hash_map<ItemIndex, uint32_t> places_;
};

}  // namespace longtail
