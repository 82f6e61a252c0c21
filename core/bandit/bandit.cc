#include "core/bandit/bandit.h"

#include <algorithm>
#include <cmath>

namespace longtail {
namespace {

constexpr Micros kEpoch = kDay;
constexpr float kLeastFactor = 0.05F;

}  // namespace

float Bandit::ContextEffect(const Context& context) const {
  return std::clamp(1 + common.Predict(context).mean, 0.2F, 5.0F);
}

Bandit::Outlook Bandit::Predict(ItemIndex item, float log_share, const Context& context,
                                float context_effect) const {
  const float p = context_effect * shared.curve.Reward(log_share);
  if (arms.size() == 0) return {.shared = p, .mean = p};
  const Arm::Estimate estimate = arms.Predict(item, context);
  return {.shared = p,
          .mean = p * std::max(1 + estimate.mean, kLeastFactor),
          .width = p * std::sqrt(static_cast<float>(shared.Dispersion()) * estimate.variance)};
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
  if (gain <= 0 || (round.held && round.serial <= forgotten_serial)) return;
  const Showing& showing = round.list[position];
  shared.Reward(round.serial, showing.log_share, position, gain, total, now - round.time);
  const double decayed = gain * DecayOver(arms.state().epoch - (round.time / kEpoch));
  arms.Observe(showing.item, round.x, 0, decayed);
  common.Observe(round.x, 0, decayed);
}

void Bandit::Count(const Round& round) {
  const double decay = DecayOver(arms.state().epoch - (round.time / kEpoch));
  // A held round must not close a generation: its rewards are only now coming in.
  if (!round.held) shared.Advance(round.time, round.serial);
  double expected = 0;
  for (size_t position = 0; position < round.list.size(); ++position) {
    const Showing& showing = round.list[position];
    const double m = decay * showing.expected;
    shared.Show(round.serial, showing.log_share, position);
    arms.Observe(showing.item, round.x, m, -m);
    expected += m;
  }
  arms.Tend(round.list.size(), round.x.size(), shared.Dispersion());
  unanswered += expected / shared.Dispersion();
  const double without_context = expected / round.context_effect;
  common.Observe(round.x, without_context, -without_context);
}

void Bandit::Age(Micros now) {
  const int64_t epochs = (now / kEpoch) - arms.state().epoch;
  if (epochs <= 0) return;
  arms.SetEpoch(now / kEpoch);
  common.Decay(DecayOver(epochs));
}

}  // namespace longtail
