#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/time.h"
#include "core/history/behavior.h"

namespace longtail {

// Stored: never renumber.
enum class Policy : uint8_t { kLongtail, kMoob, kLinUcb, kGreedy, kExternal };

inline constexpr std::array<std::string_view, 5> kPolicyNames = {"longtail", "moob", "linucb",
                                                                 "greedy", "external"};

constexpr std::string_view Name(Policy policy) { return kPolicyNames[static_cast<size_t>(policy)]; }

// The name of the tenant or scenario that a call leaves empty.
inline constexpr std::string_view kDefaultName = "default";

// What a behaviour earns for the showing that led to it.
constexpr float RewardOf(Behavior behavior) {
  constexpr std::array<float, kBehaviorNames.size()> kRewards = {1, 1, 2, 2, 4};
  return kRewards[Raw(behavior)];
}

// What has been set for a scenario. In an update, what is unset stays as it was.
struct ScenarioSettings {
  double Budget() const { return budget.value_or(0.05); }
  Micros AttributionWindow() const { return attribution_window.value_or(30 * kMinute); }

  // With the defaults filled in.
  ScenarioSettings Effective() const { return {policy, Budget(), AttributionWindow()}; }

  std::optional<Policy> policy;
  std::optional<double> budget;  // The share of expected reward to give up for the long tail.
  std::optional<Micros> attribution_window;

  bool operator==(const ScenarioSettings&) const = default;
};

}  // namespace longtail
