#include "core/engine/brief.h"

#include <algorithm>

#include "core/base/hash.h"

namespace longtail {
namespace {

// Returns the behaviour that consumes an item: a purchase where anything is bought, and otherwise
// the goal.
Behavior ReadVisitor(const Tenant& tenant, const Confidence& confidence, Brief& brief) {
  std::optional<UserIndex> user;
  std::optional<UserIndex> session;  // One that this request is about to join to the user.
  {
    const auto users = tenant.users.Read();
    if (!brief.query.incognito && !users->IsErased(brief.query.visitor, brief.now)) {
      brief.visitor = brief.query.visitor;
    }
    if (users->IsErased(Visitor{.session_id = brief.visitor.session_id}, brief.now)) {
      brief.visitor.session_id.clear();
    }
    user = users->Find(brief.visitor.Key());
    if (user) brief.context = users->AttributesOf(*user);
    if (!brief.visitor.user_id.empty()) session = users->FindUnjoined(brief.visitor.SessionKey());
  }
  for (Attribute& attribute : brief.context) attribute.name.insert(0, "user.");
  brief.context = Overlay(brief.query.context, brief.context);

  const auto histories = tenant.histories.Read();
  std::span<const Action> history = user ? histories->Of(*user) : std::span<const Action>();
  std::vector<Action> both;
  if (session) {
    std::ranges::merge(history, histories->Of(*session), std::back_inserter(both),
                       [](const Action& a, const Action& b) { return a.time < b.time; });
    history = both;
  }
  const Timeline& timeline = histories->timeline();
  brief.profile = Summarize(history, confidence, timeline, timeline.latest());
  return histories->totals()[Raw(Behavior::kPurchase)] > 0 ? Behavior::kPurchase
                                                           : Goal(histories->totals());
}

void ChoosePolicy(const Scenario& scenario, uint64_t seed, Brief& brief) {
  const Query& query = brief.query;
  const ScenarioSettings& settings = scenario.settings;
  brief.policy = query.policy.value_or(
      settings.policy.value_or(query.candidate_ids.empty() ? Policy::kLongtail : Policy::kLinUcb));
  brief.budget = scenario.budget;
  if (query.policy || scenario.cohorts.empty()) return;
  const std::string key = query.visitor.Key();
  const uint64_t visitor_hash = key.empty() ? Mix(~seed) : StableHash(key);
  const size_t chosen = AssignVariant(*settings.variants, query.scenario, visitor_hash);
  const Variant& variant = (*settings.variants)[chosen];
  brief.policy = variant.policy.value_or(brief.policy);
  brief.variant = variant.name;
  brief.cluster = visitor_hash % Cohort::kClusters;
  brief.budget = scenario.cohorts[chosen].budget;
}

std::vector<ItemIndex> OpenCart(const Profile& profile) {
  std::vector<ItemIndex> cart;
  for (const Affinity& own : profile.items) {
    if (own.last_age > InDays(kWeek) || cart.size() == limits::kSeeds) break;
    if (own.Count(Behavior::kCart) >
        own.Count(Behavior::kCartRemove) + own.Count(Behavior::kPurchase)) {
      cart.push_back(own.item);
    }
  }
  return cart;
}

}  // namespace

Brief ReadBrief(const Tenant& tenant, const Guarded<Scenario>& guarded, const Sources& sources,
                const Query& query, Micros now, uint64_t seed) {
  Brief brief{.query = query, .now = now};
  const Behavior consuming = ReadVisitor(tenant, sources.confidence, brief);
  for (const std::string& id : query.similar_to) {
    if (const auto item = tenant.catalog.Read()->Find(id)) brief.seeds.push_back(*item);
  }

  const auto scenario = guarded.Read();
  const ScenarioSettings& settings = scenario->settings;
  ChoosePolicy(*scenario, seed, brief);
  brief.counts_on_impression = settings.counts_on_impression.value_or(false);
  brief.similarity = query.similarity.value_or(settings.similarity.value_or(Similarity::kAlike));
  if (query.similar_to.empty() && settings.around_cart.value_or(false)) {
    brief.seeds = OpenCart(brief.profile);
  }
  if (settings.rest_after.value_or(0) > 0 && !brief.visitor.Key().empty()) {
    brief.resting = scenario->fatigue.Tired(StableHash(brief.visitor.Key()), *settings.rest_after,
                                            now - settings.RestFor());
  }

  brief.bars_dislikes = brief.policy != Policy::kExternal;
  if (const std::optional<bool> repeats =
          query.allow_repeats ? query.allow_repeats : settings.allow_repeats) {
    if (!*repeats) brief.consuming = consuming;
  } else if (brief.policy != Policy::kExternal && !sources.trends->people_repeat()) {
    // A caller who offers an item again knows that it may have been clicked before.
    brief.consuming = query.candidate_ids.empty() ? consuming : Behavior::kPurchase;
  }
  return brief;
}

}  // namespace longtail
