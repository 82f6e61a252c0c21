#include "proto/convert/stored_settings.h"

namespace longtail {

void Pack(const ScenarioSettings& settings, stored::ScenarioSettings& out) {
  if (settings.policy) out.set_policy(static_cast<uint32_t>(*settings.policy));
  if (settings.budget) out.set_budget(*settings.budget);
  if (settings.attribution_window) out.set_attribution_window(*settings.attribution_window);
  if (settings.counts_on_impression) out.set_counts_on_impression(*settings.counts_on_impression);
  if (settings.rest_after) out.set_rest_after(*settings.rest_after);
  if (settings.rest_for) out.set_rest_for(*settings.rest_for);
  if (settings.allow_repeats) out.set_allow_repeats(*settings.allow_repeats);
  if (settings.similarity) out.set_similarity(static_cast<uint32_t>(*settings.similarity));
  if (settings.around_cart) out.set_around_cart(*settings.around_cart);
  if (settings.reward_aggregation) {
    out.set_reward_aggregation(std::to_underlying(*settings.reward_aggregation));
  }
  out.mutable_rewards()->insert(settings.rewards.begin(), settings.rewards.end());
  if (!settings.variants) return;
  out.set_sets_variants(true);
  for (const Variant& variant : *settings.variants) {
    stored::Variant& packed = *out.add_variants();
    packed.set_name(variant.name);
    packed.set_share(variant.share);
    if (variant.policy) packed.set_policy(static_cast<uint32_t>(*variant.policy));
    if (variant.budget) packed.set_budget(*variant.budget);
  }
}

ScenarioSettings Unpack(const stored::ScenarioSettings& in) {
  ScenarioSettings settings{.rewards = {in.rewards().begin(), in.rewards().end()}};
  if (in.has_policy()) settings.policy = static_cast<Policy>(in.policy());
  if (in.has_budget()) settings.budget = in.budget();
  if (in.has_attribution_window()) settings.attribution_window = in.attribution_window();
  if (in.has_counts_on_impression()) settings.counts_on_impression = in.counts_on_impression();
  if (in.has_rest_after()) settings.rest_after = in.rest_after();
  if (in.has_rest_for()) settings.rest_for = in.rest_for();
  if (in.has_allow_repeats()) settings.allow_repeats = in.allow_repeats();
  if (in.has_similarity()) settings.similarity = static_cast<Similarity>(in.similarity());
  if (in.has_around_cart()) settings.around_cart = in.around_cart();
  if (in.has_reward_aggregation()) {
    settings.reward_aggregation = static_cast<Aggregation>(in.reward_aggregation());
  }
  if (!in.sets_variants()) return settings;
  std::vector<Variant>& variants = settings.variants.emplace();
  for (const stored::Variant& packed : in.variants()) {
    Variant& variant = variants.emplace_back(Variant{packed.name(), packed.share()});
    if (packed.has_policy()) variant.policy = static_cast<Policy>(packed.policy());
    if (packed.has_budget()) variant.budget = packed.budget();
  }
  return settings;
}

void Pack(const TenantSettings& settings, stored::TenantSettings& out) {
  if (settings.goal) out.set_goal(Raw(*settings.goal));
  if (settings.unlisted_items) out.set_unlisted_items(std::to_underlying(*settings.unlisted_items));
  for (const auto& [name, behavior] : settings.behaviors) {
    stored::CustomBehavior& packed = (*out.mutable_behaviors())[name];
    packed.set_like(Raw(behavior.like));
    if (behavior.reward) packed.set_reward(*behavior.reward);
  }
}

TenantSettings Unpack(const stored::TenantSettings& in) {
  TenantSettings settings;
  if (in.has_goal()) settings.goal = static_cast<Behavior>(in.goal());
  if (in.has_unlisted_items()) settings.unlisted_items = static_cast<Unlisted>(in.unlisted_items());
  for (const auto& [name, packed] : in.behaviors()) {
    settings.behaviors[name] = {
        static_cast<Behavior>(packed.like()),
        packed.has_reward() ? std::optional(packed.reward()) : std::nullopt};
  }
  return settings;
}

}  // namespace longtail
