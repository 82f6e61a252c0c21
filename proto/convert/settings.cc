#include "proto/convert/settings.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "core/engine/validation.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

using google::protobuf::util::TimeUtil;

constexpr std::string_view kAutomatic = "auto";

// Held to what cannot overflow; Check refuses far less than that.
Micros ReadDuration(const google::protobuf::Duration& duration) {
  return (std::clamp<int64_t>(duration.seconds(), -1, INT32_MAX) * kSecond) +
         (duration.nanos() / 1000);
}

absl::StatusOr<ScenarioSettings> ReadScenario(const v1::ScenarioSettings& message) {
  ScenarioSettings settings{.rewards = {message.rewards().begin(), message.rewards().end()}};
  ASSIGN_OR_RETURN(settings.policy, ReadChoice<Policy>("policy", message.policy(), kPolicyNames));
  ASSIGN_OR_RETURN(settings.similarity,
                   ReadChoice<Similarity>("similarity", message.similarity(), kSimilarityNames));
  ASSIGN_OR_RETURN(settings.reward_aggregation,
                   ReadChoice<Aggregation>("reward_aggregation", message.reward_aggregation(),
                                           kAggregationNames));
  if (message.has_budget()) settings.budget = message.budget();
  if (message.has_attribution_window()) {
    settings.attribution_window = ReadDuration(message.attribution_window());
  }
  if (message.has_count_on_impression()) {
    settings.counts_on_impression = message.count_on_impression();
  }
  if (message.has_rest_after()) settings.rest_after = message.rest_after();
  if (message.has_rest_for()) settings.rest_for = ReadDuration(message.rest_for());
  if (message.has_allow_repeats()) settings.allow_repeats = message.allow_repeats();
  if (message.has_around_cart()) settings.around_cart = message.around_cart();
  if (!message.has_experiment()) return settings;
  std::vector<Variant>& variants = settings.variants.emplace();
  for (const v1::Variant& given : message.experiment().variants()) {
    Variant& variant =
        variants.emplace_back(Variant{given.name(), given.share() == 0 ? 1 : given.share()});
    ASSIGN_OR_RETURN(variant.policy,
                     ReadChoice<Policy>("variants.policy", given.policy(), kPolicyNames));
    if (given.has_budget()) variant.budget = given.budget();
  }
  return settings;
}

}  // namespace

absl::StatusOr<ScenarioUpdate> Read(const v1::UpdateScenarioRequest& request,
                                    const TenantSettings& tenant) {
  ScenarioUpdate update{.scenario = OrDefault(request.scenario()),
                        .reset = !request.preset().empty()};
  RETURN_IF_ERROR(CheckName("scenario", update.scenario));
  if (update.reset) {
    ASSIGN_OR_RETURN(update.settings, ScenarioSettings::Preset(request.preset()));
  }
  ASSIGN_OR_RETURN(const ScenarioSettings given, ReadScenario(request.settings()));
  update.settings.Merge(given);
  RETURN_IF_ERROR(Check(update.settings, tenant));
  return update;
}

absl::StatusOr<TenantUpdate> Read(const v1::TenantSettings& message) {
  TenantUpdate update{.sets_goal = !message.goal().empty()};
  if (message.goal() != kAutomatic) {
    ASSIGN_OR_RETURN(update.settings.goal,
                     ReadChoice<Behavior>("goal", message.goal(), kBehaviorNames));
  }
  ASSIGN_OR_RETURN(
      update.settings.unlisted_items,
      ReadChoice<Unlisted>("unlisted_items", message.unlisted_items(), kUnlistedNames));
  for (const auto& [name, given] : message.behaviors()) {
    TenantSettings::CustomBehavior& behavior = update.settings.behaviors[name];
    ASSIGN_OR_RETURN(behavior.like,
                     ParseName<Behavior>("behaviors.like", given.like(), kBehaviorNames));
    if (given.has_reward()) behavior.reward = given.reward();
  }
  RETURN_IF_ERROR(Check(update.settings));
  return update;
}

void Write(const ScenarioSettings& settings, v1::ScenarioSettings& message) {
  if (settings.policy) message.set_policy(std::string(Name(*settings.policy)));
  if (settings.budget) message.set_budget(*settings.budget);
  if (settings.attribution_window) {
    *message.mutable_attribution_window() =
        TimeUtil::MicrosecondsToDuration(*settings.attribution_window);
  }
  message.mutable_rewards()->insert(settings.rewards.begin(), settings.rewards.end());
  if (settings.counts_on_impression) {
    message.set_count_on_impression(*settings.counts_on_impression);
  }
  if (settings.rest_after) message.set_rest_after(*settings.rest_after);
  if (settings.rest_for) {
    *message.mutable_rest_for() = TimeUtil::MicrosecondsToDuration(*settings.rest_for);
  }
  if (settings.allow_repeats) message.set_allow_repeats(*settings.allow_repeats);
  if (settings.similarity) {
    message.set_similarity(
        std::string(kSimilarityNames[static_cast<size_t>(*settings.similarity)]));
  }
  if (settings.reward_aggregation) {
    message.set_reward_aggregation(
        std::string(kAggregationNames[std::to_underlying(*settings.reward_aggregation)]));
  }
  if (settings.around_cart) message.set_around_cart(*settings.around_cart);
  for (const Variant& variant : settings.variants.value_or(std::vector<Variant>())) {
    v1::Variant& out = *message.mutable_experiment()->add_variants();
    out.set_name(variant.name);
    out.set_share(variant.share);
    if (variant.policy) out.set_policy(std::string(Name(*variant.policy)));
    if (variant.budget) out.set_budget(*variant.budget);
  }
}

void Write(const TenantSettings& settings, v1::TenantSettings& message) {
  message.set_goal(std::string(settings.goal ? Name(*settings.goal) : kAutomatic));
  message.set_unlisted_items(std::string(Name(settings.unlisted_items.value_or(Unlisted::kAuto))));
  for (const auto& [name, behavior] : settings.behaviors) {
    v1::TenantSettings::Behavior& out = (*message.mutable_behaviors())[name];
    out.set_like(std::string(Name(behavior.like)));
    if (behavior.reward) out.set_reward(*behavior.reward);
  }
}

}  // namespace longtail
