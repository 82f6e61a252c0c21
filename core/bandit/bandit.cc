#include "core/bandit/bandit.h"

#include <algorithm>
#include <cmath>

namespace longtail {
namespace {

constexpr Micros kEpoch = kDay;
constexpr float kLeastFactor = 0.05F;

constexpr double kAlpha = 1.3;
constexpr double kRewardsRemembered = 1000;

// A linear model can expect more than any showing earns, and then sees large gaps between items
// that are all nearly sure. So values past half the ceiling are bent smoothly towards it.
float Bend(float value, float ceiling) {
  const float knee = ceiling / 2;
  return value <= knee || ceiling == 0 ? value : ceiling - (knee * knee / value);
}

// Each trait's arm has seen the whole of its items' rewards, so they are averaged. The weights grow
// with how surely a trait differs from none, or the many that say nothing would drown the few.
Arm::Estimate Inherit(std::span<const Arm::Estimate> traits, float noise) {
  Arm::Estimate sum;
  float weights = 0;
  for (const auto [mean, variance] : traits) {
    const float surety = 1 + std::min(mean * mean / ((noise * variance) + 1e-6F), 1e4F);
    const float weight = surety * surety;
    weights += weight;
    sum.mean += weight * mean;
    sum.variance += weight * weight * variance;
  }
  return traits.empty() ? sum : Arm::Estimate{sum.mean / weights, sum.variance / weights / weights};
}

}  // namespace

float PersonalWeight::Get() const { return static_cast<float>(std::clamp(estimate, 0.0, 1.0)); }

void PersonalWeight::Observe(double slope, double expected, double surprise) {
  constexpr double kPrior = 20;
  constexpr double kMostInformation = 1000;  // So that it follows a change in the caller's model.
  information = std::min(kMostInformation, information + (expected * slope * slope));
  estimate = std::clamp(estimate + (surprise * slope / (kPrior + information)), -1.0, 2.0);
}

Bandit::Occasion Bandit::Prepare(const Attributes& context, double exploration) const {
  Occasion occasion{Context(features.Encode(context))};
  occasion.context_effect =
      std::clamp(1 + (Commonality() * common.Predict(occasion.context).mean), 0.2F, 5.0F);
  occasion.width = static_cast<float>(exploration * kAlpha * std::sqrt(Noise()));
  return occasion;
}

std::vector<Bandit::Outlook> Bandit::Predict(std::span<const ItemIndex> items,
                                             const Rows<uint32_t>& traits,
                                             std::span<const float> log_shares,
                                             const Occasion& occasion) const {
  const std::vector<Arm::Estimate> owns = arms.Predict(items, occasion.context);
  std::vector<ItemIndex> all_traits;
  for (const uint32_t trait : traits.values()) all_traits.push_back(ItemIndex{trait});
  const std::vector<Arm::Estimate> of_traits = trait_arms.Predict(all_traits, occasion.context);
  std::span<const Arm::Estimate> next_traits = of_traits;
  const auto noise = static_cast<float>(Noise());
  const auto ceiling = static_cast<float>(shared.largest_reward);
  const bool any_arms = arms.size() > 0;

  std::vector<Outlook> outlooks(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const float p = occasion.context_effect * shared.curve.Reward(log_shares[i]);
    outlooks[i] = {.shared = p, .mean = p, .bound = p};
    if (!any_arms) continue;
    const Arm::Estimate inherited = Inherit(next_traits.first(traits[i].size()), noise);
    next_traits = next_traits.subspan(traits[i].size());
    const float trait_factor = std::max(1 + inherited.mean, kLeastFactor);
    const float factor = trait_factor * std::max(1 + owns[i].mean, kLeastFactor);
    const float width =
        occasion.width *
        std::sqrt(inherited.variance + (trait_factor * trait_factor * owns[i].variance));
    const float estimate =
        has_penalties ? 1 + inherited.mean + (trait_factor * owns[i].mean) : factor;
    outlooks[i] = {p, factor, trait_factor, Bend(p * estimate, ceiling),
                   Bend(p * (estimate + width), ceiling)};
  }
  return outlooks;
}

float Bandit::Commonality() const {
  const double precision = arms.state().prior.others / shared.Dispersion();
  return static_cast<float>(1 / (1 + std::pow(3 / precision, 2)));
}

double Bandit::Noise() const {
  return std::max(squared_errors / expectation, 0.1 * shared.Dispersion());
}

void Bandit::Show(Round& round) {
  Age(round.time);
  if (hears_rewards()) return Count(round);
  round.held = true;
  held.push_back(round);
  if (held.size() > kMostHeld) {
    forgotten_serial = held.front().serial;
    held.pop_front();
  }
}

void Bandit::Reward(const Round& round, size_t position, double gain, double total, Micros now) {
  Age(now);
  if (round.held) {
    const auto first = std::ranges::lower_bound(held, round.serial, {}, &Round::serial);
    std::for_each(first, held.end(), [&](const Round& late) { Count(late); });
    held.erase(first, held.end());
  }
  unanswered = 0;
  if (gain == 0 || (round.held && round.serial <= forgotten_serial)) return;
  const Showing& showing = round.list[position - round.first_position];
  has_penalties |= total < 0;
  // The shared curve is a scale for the arms to correct, and so hears only what is above zero.
  const double rise = std::max(std::min(gain, total), 0.0);
  if (rise > 0) {
    shared.Reward(round.serial, showing.log_share, position, rise, total, now - round.time);
  }
  // (r − μ)² = μ² + r² − 2·r·μ, and the showing has already added the first term.
  squared_errors += gain * ((2 * total) - gain - (2 * showing.expected * showing.factor));
  const double decayed = gain * DecayOver(arms.state().epoch - (round.time / kEpoch));
  Teach(showing, round.x, 0, decayed);
  common.Observe(round.x, 0, decayed);
  if (shared.fitted()) personal.Observe(showing.personal, 0, rise / shared.Dispersion());
}

void Bandit::Count(const Round& round) {
  const double decay = DecayOver(arms.state().epoch - (round.time / kEpoch));
  // A held round must not close a generation: its rewards are only now coming in.
  if (!round.held) shared.Advance(round.time, round.serial);
  double expected = 0;
  double corrected = 0;
  size_t traits = 0;
  for (size_t position = 0; position < round.list.size(); ++position) {
    const Showing& showing = round.list[position];
    const double m = decay * showing.expected;
    shared.Show(round.serial, showing.log_share, round.first_position + position, showing.factor);
    Teach(showing, round.x, m, 0);
    traits += showing.traits.size();
    expected += m;
    corrected += m * showing.factor;
    const double mean = showing.expected * showing.factor;
    squared_errors += mean * mean;
    if (showing.personal != 0 && shared.fitted()) {
      personal.Observe(showing.personal, mean / shared.Dispersion(), -mean / shared.Dispersion());
    }
  }
  const double keep =
      std::exp(-std::min(1.0, corrected / shared.Dispersion() / kRewardsRemembered));
  squared_errors *= keep;
  expectation = keep * (expectation + expected);
  // Against a curve that is still a guess, all arms would seem to differ wildly from it.
  if (shared.fitted()) {
    arms.Tend(round.list.size(), round.x.size(), shared.Dispersion());
    trait_arms.Tend(traits, round.x.size(), shared.Dispersion());
  }
  unanswered += expected / shared.Dispersion();
  const double without_context = corrected / round.context_effect;
  common.Observe(round.x, without_context, -without_context);
}

// S += m·xxᵀ and b += (reward − m)·x. The item's own arm learns what its traits' arms left.
void Bandit::Teach(const Showing& showing, std::span<const float> x, double m, double reward) {
  arms.Observe(showing.item, x, m * showing.trait_factor, reward - (m * showing.trait_factor));
  for (const uint32_t trait : showing.traits) {
    trait_arms.Observe(ItemIndex{trait}, x, m, reward - m);
  }
}

void Bandit::Age(Micros now) {
  const int64_t epochs = (now / kEpoch) - arms.state().epoch;
  if (epochs <= 0) return;
  arms.SetEpoch(now / kEpoch);
  trait_arms.SetEpoch(now / kEpoch);
  common.Decay(DecayOver(epochs));
}

}  // namespace longtail
