#include "core/engine/brief.h"

#include <algorithm>

#include "core/base/hash.h"
#include "core/history/crowd.h"
#include "core/history/goal.h"

namespace longtail {
namespace {

// Whose histories a visitor has.
struct Owners {
  std::optional<UserIndex> user;
  std::optional<UserIndex> session;  // One that is about to join the user.
  std::optional<CrowdTest> crowd;
  Attributes attributes;
  bool joined = false;  // Whether the visitor's two ids already stand for one user.
};

Owners FindOwners(const Tenant& tenant, const Visitor& given) {
  const Visitor visitor = tenant.logins.Read()->Complete(given);
  const auto users = tenant.users.Read();
  Owners owners{.user = users->Find(visitor.Key())};
  if (!visitor.user_id.empty() && !visitor.session_id.empty()) {
    owners.session = users->FindUnjoined(visitor.SessionKey());
    owners.joined = owners.user && users->Find(visitor.SessionKey()) == owners.user;
  }
  if (!owners.user) return owners;
  owners.crowd.emplace(*users, *owners.user);
  owners.attributes = users->AttributesOf(*owners.user);
  return owners;
}

// Without the ids that the request may not use.
Visitor Admissible(const Tenant& tenant, const Query& query) {
  const auto users = tenant.users.Read();
  if (query.incognito || users->IsErased(query.visitor)) return {};
  const bool erased = users->IsErased({.session_id = query.visitor.session_id});
  return {query.visitor.user_id, erased ? "" : query.visitor.session_id};
}

// Returns the behaviour that consumes an item.
Behavior ReadVisitor(const Tenant& tenant, const Confidence& confidence, Brief& brief) {
  brief.logged = brief.visitor = Admissible(tenant, brief.query);
  for (bool retried = false;;) {
    Owners owners = FindOwners(tenant, brief.visitor);
    const auto histories = tenant.histories.Read();
    if (owners.crowd && owners.crowd->IsCrowd(*histories)) {
      (brief.visitor.user_id.empty() ? brief.visitor.session_id : brief.visitor.user_id).clear();
      if (!brief.visitor.session_id.empty()) brief.logged = brief.visitor;
      continue;
    }
    const auto of = [&](std::optional<UserIndex> user) {
      return user ? histories->Of(*user) : std::span<const Action>();
    };
    // The fold may have joined the two since they were looked up.
    if (owners.session && of(owners.session).empty() && !std::exchange(retried, true)) continue;

    std::vector<Action> both;
    if (owners.session) {
      std::ranges::merge(of(owners.user), of(owners.session), std::back_inserter(both),
                         Histories::Earlier());
    }
    const Timeline& timeline = histories->timeline();
    brief.profile = Summarize(owners.session ? std::span<const Action>(both) : of(owners.user),
                              confidence, timeline, timeline.latest());
    brief.logs_in =
        !brief.visitor.user_id.empty() && !brief.visitor.session_id.empty() && !owners.joined;
    for (Attribute& attribute : owners.attributes) attribute.name.insert(0, "user.");
    brief.context = Overlay(brief.query.context, owners.attributes);
    return Consuming(*histories);
  }
}

void ChoosePolicy(const Scenario& scenario, uint64_t seed, Brief& brief) {
  const Query& query = brief.query;
  const ScenarioSettings& settings = scenario.settings;
  brief.policy = query.policy.value_or(
      settings.policy.value_or(query.candidate_ids.empty() ? Policy::kLongtail : Policy::kLinUcb));
  brief.budget = scenario.budget;
  brief.budget_share = settings.Budget();
  if (query.policy || scenario.cohorts.empty()) return;
  // An incognito visitor keeps their side too. A crowd's id would put all guests on one.
  const std::string key = (query.incognito ? query.visitor : brief.visitor).Key();
  const uint64_t visitor_hash = key.empty() ? Mix(~seed) : StableHash(key);
  const size_t chosen = AssignVariant(*settings.variants, query.scenario, visitor_hash);
  const Variant& variant = (*settings.variants)[chosen];
  brief.policy = variant.policy.value_or(brief.policy);
  brief.variant = variant.name;
  brief.cluster = visitor_hash % Cohort::kClusters;
  brief.budget = scenario.cohorts[chosen].budget;
  brief.budget_share = variant.budget.value_or(brief.budget_share);
}

std::vector<ItemIndex> OpenCart(const Profile& profile) {
  std::vector<ItemIndex> cart;
  for (const Affinity& own : profile.items) {
    if (own.last_age > InDays(kWeek) || cart.size() == limits::kSeeds) break;
    if (own.in_cart) cart.push_back(own.item);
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

  const Micros log_time = now + tenant.counters.Read()->ahead;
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
                                            log_time - settings.RestFor());
  }

  brief.bars_rejected = brief.policy != Policy::kExternal;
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
