#include <rapidcheck.h>

#include <set>

#include "core/engine/local_engine.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

// A random catalogue and history, with a plain model of what the user "ann" may be shown.
struct RandomTenant {
  explicit RandomTenant(uint64_t seed)
      : random(seed), engine(seed), size(1 + random.Below(random.Chance(0.5) ? 30 : 700)) {
    ItemUpserts upserts;
    ItemDeletions deletions;
    EventBatch batch;
    for (size_t i = 0; i < size; ++i) {
      Item item{.id = std::to_string(i), .hidden = random.Chance(0.1)};
      if (random.Chance(0.2)) item.available_until = kStart + (random.Chance(0.5) ? kHour : kWeek);
      if (random.Chance(0.2))
        item.available_from = kStart + (random.Chance(0.5) ? kMinute : 2 * kDay);
      const bool deleted = random.Chance(0.1);
      if (deleted) deletions.item_ids.push_back(item.id);
      if (!deleted && !item.hidden && item.available_from.value_or(0) <= kNow &&
          kNow < item.available_until.value_or(kNow + 1))
        allowed.insert(item.id);
      upserts.items.push_back(item);
      const auto behavior = static_cast<Behavior>(random.Below(kBehaviors));
      const bool ann = random.Chance(0.3);
      batch.events.push_back(
          Did(ann ? "ann" : std::to_string(random.Below(20)), item.id, behavior));
      if (ann && (behavior == Behavior::kPurchase || behavior == Behavior::kDislike))
        allowed.erase(item.id);
    }
    batch.events.push_back(Did("bob", "0", Behavior::kPurchase));
    for (const Change& change : std::vector<Change>{upserts, deletions, batch})
      engine.Apply(change, kStart).IgnoreError();
    if (random.Chance(0.5)) engine.Train(kStart);
  }

  std::string AnyId() { return std::to_string(random.Below(size)); }

  static constexpr Micros kNow = kStart + kDay;
  Random random;
  LocalEngine engine;
  size_t size;
  std::set<std::string> allowed;
};

TEST(ListRules, ListsAreFullDistinctAndEligible) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    RandomTenant tenant(seed);
    Random& random = tenant.random;
    Query query{.visitor = {"ann"},
                .count = 1 + random.Below(random.Chance(0.5) ? 10 : 600),
                .allow_repeats = false,
                .policy = static_cast<Policy>(random.Below(4))};
    for (size_t left = random.Below(20); left > 0; --left)
      query.exclude_ids.push_back(tenant.AnyId());
    for (size_t left = random.Chance(0.3) ? 40 : 0; left > 0; --left)
      query.candidate_ids.push_back(tenant.AnyId());
    std::erase_if(tenant.allowed, [&](const std::string& id) {
      return std::ranges::count(query.exclude_ids, id) > 0 ||
             (!query.candidate_ids.empty() && std::ranges::count(query.candidate_ids, id) == 0);
    });
    const Decision decision = *tenant.engine.Recommend(query, RandomTenant::kNow);
    RC_ASSERT(decision.slots.size() == std::min(query.count, tenant.allowed.size()));
    for (const Slot& slot : decision.slots) {
      RC_ASSERT(tenant.allowed.erase(slot.item_id) == 1U);
      RC_ASSERT(std::isfinite(slot.score) && slot.propensity > 0 && slot.propensity <= 1);
    }
  }));
}

}  // namespace
}  // namespace longtail
