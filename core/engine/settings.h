#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/time.h"
#include "core/history/behavior.h"
#include "core/ranking/similar.h"

namespace longtail {

// Stored: never renumber.
enum class Policy : uint8_t { kLongtail, kMoob, kLinUcb, kGreedy, kExternal };

inline constexpr std::array<std::string_view, 5> kPolicyNames = {"longtail", "moob", "linucb",
                                                                 "greedy", "external"};

constexpr std::string_view Name(Policy policy) { return kPolicyNames[static_cast<size_t>(policy)]; }
constexpr bool Explores(Policy policy) {
  return policy != Policy::kGreedy && policy != Policy::kExternal;
}

// What a showing earns from several rewards. Stored: never renumber.
enum class Aggregation : uint8_t { kMax, kSum, kFirst };
inline constexpr std::array<std::string_view, 3> kAggregationNames = {"max", "sum", "first"};

// Whether ids that only events have named can be recommended. Stored: never renumber.
enum class Unlisted : uint8_t { kAuto, kShow, kHide };
inline constexpr std::array<std::string_view, 3> kUnlistedNames = {"auto", "show", "hide"};
constexpr std::string_view Name(Unlisted mode) { return kUnlistedNames[std::to_underlying(mode)]; }

// The name of the tenant or scenario that a call leaves empty.
inline constexpr std::string_view kDefaultName = "default";

// One side of an experiment. What is unset is the scenario's.
struct Variant {
  std::string name;
  double share = 1;  // Of visitors, relative to the other variants'.
  std::optional<Policy> policy;
  std::optional<double> budget;

  bool operator==(const Variant&) const = default;
};

// What has been set for a scenario.
struct ScenarioSettings {
  // Settings for a kind of placement: "home", "similar", "cart" or "news".
  static absl::StatusOr<ScenarioSettings> Preset(std::string_view name);

  // Takes all that `update` has set.
  void Merge(const ScenarioSettings& update);

  // With the defaults filled in.
  ScenarioSettings Effective() const;

  double Budget() const { return budget.value_or(0.05); }
  Micros AttributionWindow() const { return attribution_window.value_or(30 * kMinute); }
  Micros RestFor() const { return rest_for.value_or(kDay); }

  std::optional<Policy> policy;
  std::optional<double> budget;  // The share of expected reward to give up for the long tail.
  std::optional<Micros> attribution_window;
  std::optional<bool> counts_on_impression;  // Rather than when the list is returned.
  std::optional<uint32_t> rest_after;        // Ignored showings; 0 is never.
  std::optional<Micros> rest_for;
  std::optional<bool> allow_repeats;
  std::optional<Similarity> similarity;
  std::optional<bool> around_cart;  // Whether the visitor's open cart stands in for `similar_to`.
  std::map<std::string, double, std::less<>> rewards;  // By behaviour.
  std::optional<std::vector<Variant>> variants;
  std::optional<Aggregation> reward_aggregation;

  bool operator==(const ScenarioSettings&) const = default;
};

// What has been set for a tenant.
struct TenantSettings {
  // Histories keep it as the built-in behaviour that it is like.
  struct CustomBehavior {
    Behavior like = Behavior::kView;
    std::optional<double> reward;
  };

  std::optional<Behavior> goal;  // Unset: as the log shows.
  std::map<std::string, CustomBehavior, std::less<>> behaviors;
  std::optional<Unlisted> unlisted_items;
};

// What a behaviour earns for the showing that led to it. `custom` is its own name, if it has one.
double RewardOf(Behavior behavior, std::string_view custom, const ScenarioSettings& scenario,
                const TenantSettings& tenant);

}  // namespace longtail
