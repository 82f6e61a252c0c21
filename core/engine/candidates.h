#pragma once

#include <string_view>
#include <vector>

#include "core/base/random.h"
#include "core/engine/query.h"
#include "core/engine/tenant.h"
#include "core/retrieval/retrieval.h"

namespace longtail {

// What a request knows of its visitor.
struct Audience {
  Profile profile;
  Attributes attributes;
  // An item is consumed by this behaviour or a stronger one: a purchase where anything is bought,
  // and otherwise the goal.
  Behavior consuming = Behavior::kPurchase;
};

Audience ReadAudience(const Tenant& tenant, const Visitor& visitor, const Confidence& confidence);

// The eligible items that a request ranks.
struct Candidates {
  // An id that the tenant has not seen has an index from kUnknown on, which no table holds.
  static constexpr uint32_t kUnknown = 1U << 31;

  std::vector<ItemIndex> items;
  std::optional<ItemIndex> newcomer;  // One of the items: a new one that has not been shown yet.
  std::vector<float> log_scores;      // The caller's own, for each item, if the query has them.
  std::vector<std::string_view> unknown_ids;  // They point into the query.
};

// The caller's own candidates in their order, if the query has any, or else retrieved ones. Given
// `explorer`, retrieval adds rarely shown items, without which MOOB would never see the tail.
Candidates FindCandidates(const Tenant& tenant, const Query& query, const Audience& audience,
                          const Retrieval& retrieval, Micros now, Random* explorer);

}  // namespace longtail
