#include "core/engine/settings.h"

#include "core/base/names.h"

namespace longtail {

absl::StatusOr<ScenarioSettings> ScenarioSettings::Preset(std::string_view name) {
  constexpr std::array<std::string_view, 4> kNames = {"home", "similar", "cart", "news"};
  const std::array<ScenarioSettings, kNames.size()> presets = {{
      {.budget = 0.05, .rest_after = 5, .rest_for = kDay},
      {.budget = 0.05, .similarity = Similarity::kAlike},
      {.budget = 0.01, .similarity = Similarity::kBoughtTogether, .around_cart = true},
      {.budget = 0.05,
       .attribution_window = 10 * kMinute,
       .rest_after = 3,
       .rest_for = 6 * kHour,
       .allow_repeats = false},
  }};
  ASSIGN_OR_RETURN(const size_t preset, ParseName<size_t>("preset", name, kNames));
  return presets[preset];
}

void ScenarioSettings::Merge(const ScenarioSettings& update) {
  const auto take = [&](auto... fields) {
    ((this->*fields = update.*fields ? update.*fields : this->*fields), ...);
  };
  using S = ScenarioSettings;
  take(&S::policy, &S::budget, &S::attribution_window, &S::counts_on_impression, &S::rest_after,
       &S::rest_for, &S::allow_repeats, &S::similarity, &S::around_cart, &S::variants,
       &S::reward_aggregation);
  for (const auto& [behavior, reward] : update.rewards) rewards[behavior] = reward;
}

ScenarioSettings ScenarioSettings::Effective() const {
  ScenarioSettings effective{.budget = Budget(),
                             .attribution_window = AttributionWindow(),
                             .counts_on_impression = false,
                             .rest_after = 0,
                             .rest_for = RestFor(),
                             .similarity = Similarity::kAlike,
                             .around_cart = false,
                             .reward_aggregation = Aggregation::kMax};
  effective.Merge(*this);
  return effective;
}

double RewardOf(Behavior behavior, std::string_view custom, const ScenarioSettings& scenario,
                const TenantSettings& tenant) {
  constexpr std::array<double, kBehaviorNames.size()> kUsual = {1, 1, 2, 2, 4};
  if (const auto set = scenario.rewards.find(custom); set != scenario.rewards.end()) {
    return set->second;
  }
  if (const auto own = tenant.behaviors.find(custom);
      own != tenant.behaviors.end() && own->second.reward) {
    return *own->second.reward;
  }
  const auto set = scenario.rewards.find(Name(behavior));
  return set != scenario.rewards.end() ? set->second : kUsual[Raw(behavior)];
}

}  // namespace longtail
