#include <rapidcheck.h>

#include <map>
#include <set>

#include "core/engine/local_engine.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

bool Passes(const Filter& filter, const Attributes& attributes) {
  const auto part_passes = [&](const Filter& part) { return Passes(part, attributes); };
  if (filter.kind == Filter::Kind::kAllOf) return std::ranges::all_of(filter.parts, part_passes);
  if (filter.kind == Filter::Kind::kAnyOf) return std::ranges::any_of(filter.parts, part_passes);
  if (filter.kind == Filter::Kind::kNoneOf) return std::ranges::none_of(filter.parts, part_passes);
  return std::ranges::any_of(attributes, [&](const Attribute& attribute) {
    const auto* number = std::get_if<double>(&attribute.value);
    if (attribute.name != filter.attribute) return false;
    if (filter.kind == Filter::Kind::kRange) {
      return number != nullptr && filter.least <= *number && *number <= filter.most;
    }
    return std::ranges::contains(filter.values, attribute.value);
  });
}

// A random catalogue and history, with a plain model of what the user "ann" may be shown.
struct RandomTenant {
  explicit RandomTenant(uint64_t seed)
      : random(seed), engine(seed), size(1 + random.Below(random.Chance(0.5) ? 30 : 900)) {
    ItemUpserts outdated;
    ItemUpserts upserts;
    ItemDeletions deletions;
    EventBatch batch;
    for (size_t i = 0; i < size; ++i) {
      outdated.items.push_back(AnyItem(i));
      const Item& item = upserts.items.emplace_back(AnyItem(i));
      const bool deleted = random.Chance(0.1);
      if (deleted) deletions.item_ids.push_back(item.id);
      if (!deleted && !item.hidden && item.available_from.value_or(0) <= kNow &&
          kNow < item.available_until.value_or(kNow + 1)) {
        allowed[item.id] = item.attributes;
      }
      const auto behavior = static_cast<Behavior>(random.Below(kBehaviors));
      const bool ann = random.Chance(0.3);
      batch.events.push_back(
          Did(ann ? "ann" : std::to_string(random.Below(20)), item.id, behavior));
      if (ann && (behavior == Behavior::kPurchase || behavior == Behavior::kDislike ||
                  behavior == Behavior::kReturn)) {
        allowed.erase(item.id);
      }
      // So that it is a shop, where only a purchase consumes an item.
      if (i % 2 == 0 || i == 1) batch.events.push_back(Did("bob", item.id, Behavior::kPurchase));
    }
    for (const Change& change : std::vector<Change>{outdated, upserts, deletions, batch}) {
      engine.Apply(change, kStart).IgnoreError();
    }
    if (random.Chance(0.5)) engine.Train(kStart);
  }

  // A few brands have most of the items.
  std::string AnyBrand() { return absl::StrCat("b", random.Below(random.Chance(0.9) ? 2 : 40)); }
  std::string AnyTag() { return absl::StrCat("t", random.Below(5)); }
  std::string AnyId() { return std::to_string(random.Below(size)); }

  Item AnyItem(size_t index) {
    Item item{std::to_string(index),
              {{"brand", AnyBrand()}, {"price", 1.0 * random.Below(20)}},
              random.Chance(0.1)};
    while (random.Chance(0.5)) item.attributes.push_back({"tags", AnyTag(), true});
    if (random.Chance(0.2)) item.available_until = kStart + (random.Chance(0.5) ? kHour : kWeek);
    if (random.Chance(0.2)) {
      item.available_from = kStart + (random.Chance(0.5) ? kMinute : 2 * kDay);
    }
    return item;
  }

  Filter AnyFilter(int depth) {
    Filter filter{.kind = static_cast<Filter::Kind>(random.Below(depth > 0 ? 5 : 2))};
    if (filter.kind == Filter::Kind::kRange) {
      return {filter.kind, "price", {}, 1.0 * random.Below(10), 1.0 * random.Below(25)};
    }
    if (filter.kind == Filter::Kind::kAnyValue) {
      return {filter.kind, random.Chance(0.5) ? "tags" : "brand", {AnyTag(), AnyBrand()}};
    }
    for (size_t left = random.Below(3); left > 0; --left) {
      filter.parts.push_back(AnyFilter(depth - 1));
    }
    return filter;
  }

  // Also takes what it rules out from `allowed`.
  Query AnyQuery() {
    Query query{.visitor = {"ann"},
                .count = 1 + random.Below(random.Chance(0.5) ? 20 : 300),
                .allow_repeats = false,
                .policy = static_cast<Policy>(random.Below(4))};
    for (size_t left = random.Below(20); left > 0; --left) query.exclude_ids.push_back(AnyId());
    for (size_t left = random.Chance(0.3) ? 40 : 0; left > 0; --left) {
      query.candidate_ids.push_back(AnyId());
    }
    if (random.Chance(0.3)) query.similar_to = {AnyId()};
    if (random.Chance(0.5)) query.filter = AnyFilter(2);
    if (random.Chance(0.3)) query.boosts = {{AnyFilter(1), random.Chance(0.5) ? 100 : 0.01}};
    if (random.Chance(0.3)) query.cap = {"brand", 1 + random.Below(3)};
    std::erase_if(allowed, [&](const auto& item) {
      const auto in = [&](const std::vector<std::string>& ids) {
        return std::ranges::contains(ids, item.first);
      };
      return in(query.exclude_ids) || in(query.similar_to) ||
             (!query.candidate_ids.empty() && !in(query.candidate_ids)) ||
             (query.filter && !Passes(*query.filter, item.second));
    });
    return query;
  }

  static constexpr Micros kNow = kStart + kDay;
  Random random;
  LocalEngine engine;
  size_t size;
  std::map<std::string, Attributes> allowed;
};

TEST(ListRules, EveryPageIsFullDistinctAndEligible) {
  EXPECT_TRUE(rc::check([](uint16_t seed) {
    RandomTenant tenant(seed);
    Query query = tenant.AnyQuery();
    for (int page = 0; page < 3; ++page) {
      const size_t most = query.cap ? query.cap->most : SIZE_MAX;
      std::map<AttributeValue, size_t> room;  // For each brand.
      for (const auto& [id, attributes] : tenant.allowed) {
        room[attributes[0].value] = std::min(most, room[attributes[0].value] + 1);
      }
      size_t possible = 0;
      for (const auto& [brand, count] : room) possible += count;

      const Decision decision = *tenant.engine.Recommend(query, RandomTenant::kNow);
      RC_ASSERT(decision.slots.size() == std::min(query.count, possible));
      for (const Slot& slot : decision.slots) {
        const auto item = tenant.allowed.extract(slot.item_id);
        RC_ASSERT(!item.empty());
        RC_ASSERT(room[item.mapped()[0].value]-- > 0U);
        RC_ASSERT(std::isfinite(slot.score) && slot.propensity > 0 && slot.propensity <= 1);
        query.paged_ids.push_back(slot.item_id);
      }
    }
  }));
}

}  // namespace
}  // namespace longtail
