#include "core/bandit/arms.h"

#include <algorithm>
#include <cmath>

#include "core/base/prefetch.h"
#include "core/base/random.h"

namespace longtail {
namespace {

constexpr double kDecayPerEpoch = 0.97;
constexpr size_t kMostBytes = size_t{512} << 20;
constexpr double kNegligible = 1e-3;  // Of the prior's strength.

size_t MostArms(size_t dimensions) { return kMostBytes / (200 + (12 * Triangle(dimensions + 1))); }

double Strength(const Arm& arm) { return arm.evidence().s[0] + std::abs(arm.evidence().b[0]); }

}  // namespace

double DecayOver(int64_t epochs) { return std::pow(kDecayPerEpoch, static_cast<double>(epochs)); }

const Arm* Arms::Find(ItemIndex item) const {
  const auto found = places_.find(item);
  return found == places_.end() ? nullptr : &entries_[found->second].arm;
}

// The arms are scattered in memory, so each step asks for all that the next will read.
std::vector<Arm::Estimate> Arms::Predict(std::span<const ItemIndex> items,
                                         const Context& context) const {
  for (const ItemIndex item : items) places_.prefetch(item);
  std::vector<const Arm*> arms(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    arms[i] = Find(items[i]);
    __builtin_prefetch(arms[i]);
  }
  std::vector<Arm::Estimate> estimates(items.size(), Arm(state_.prior).Predict(context));
  for (size_t i = 0; i < items.size(); ++i) {
    if (i + 2 < items.size() && arms[i + 2] != nullptr) Prefetch(arms[i + 2]->theta());
    if (arms[i] != nullptr) estimates[i] = arms[i]->Predict(context);
  }
  return estimates;
}

void Arms::Observe(ItemIndex item, std::span<const float> x, double weight, double reward) {
  if (!places_.contains(item)) {
    if (size() >= MostArms(x.size())) {
      Random random(state_.showings + Raw(item));
      const size_t a = random.Below(size());
      const size_t b = random.Below(size());
      Evict(Strength(entries_[a].arm) < Strength(entries_[b].arm) ? a : b);
    }
    Restore(item, state_.epoch, {});
  }
  Entry& entry = entries_[places_[item]];
  CatchUp(entry);
  entry.arm.Observe(x, weight, reward);
}

void Arms::Tend(size_t showings, size_t dimensions, double dispersion) {
  state_.showings += showings;
  state_.unspent += showings;
  // Quick while the prior is a guess, then slow enough that solving costs less than observing.
  const uint64_t cost = std::clamp<uint64_t>(state_.showings / 2000, 2, 8 + (2 * dimensions));
  for (; state_.unspent >= cost && size() > 0; state_.unspent -= cost) {
    if (state_.cursor >= size()) LearnPrior(dispersion);
    Entry& entry = entries_[state_.cursor];
    const bool decayed = entry.epoch != state_.epoch;
    CatchUp(entry);
    if (decayed && Strength(entry.arm) < kNegligible * state_.prior.constant) {
      Evict(state_.cursor);
      continue;
    }
    Arm& arm = entry.arm;
    arm.Solve(state_.prior);
    for (size_t k = 0; k < arm.dimensions(); ++k) {
      const size_t group = std::min<size_t>(k, 1);
      state_.determined[group] += std::max(0.0, 1 - (state_.prior[k] * arm.InverseDiagonal(k)));
      state_.squares[group] += arm.theta()[k] * arm.theta()[k];
    }
    ++state_.cursor;
  }
}

void Arms::Forget(const ItemSet& items) {
  for (size_t place = size(); place-- > 0;) {
    if (items.Contains(entries_[place].item)) Evict(place);
  }
}

void Arms::Restore(ItemIndex item, int64_t epoch, Arm::Evidence evidence) {
  places_[item] = entries_.size();
  entries_.push_back({item, epoch, Arm(state_.prior, std::move(evidence))});
}

void Arms::CatchUp(Entry& entry) const {
  if (entry.epoch == state_.epoch) return;
  entry.arm.Decay(DecayOver(state_.epoch - entry.epoch));
  entry.epoch = state_.epoch;
}

void Arms::Evict(size_t place) {
  std::swap(entries_[place], entries_.back());
  places_[entries_[place].item] = place;
  places_.erase(entries_.back().item);
  entries_.pop_back();
}

// MacKay's update, λ = φ·Σ(1 − λ·A⁻¹_kk) / Σθ_k², with a little belief in the present value so that
// arms without evidence change nothing.
void Arms::LearnPrior(double dispersion) {
  constexpr double kBelief = 1;
  constexpr double kFastestRise = 1.5;
  constexpr double kWeakest = 0.01;
  const auto next = [&](size_t group) {
    const double present = state_.prior[group];
    const double estimate = (state_.determined[group] + kBelief) /
                            ((state_.squares[group] / dispersion) + (kBelief / present));
    return std::clamp(std::clamp(estimate, present / 4, present * kFastestRise),
                      kWeakest * dispersion, 300 * dispersion);
  };
  state_.prior = {.constant = next(0), .others = next(1)};
  state_.cursor = 0;
  state_.determined = state_.squares = {};
}

}  // namespace longtail
