#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/attributes.h"
#include "core/catalog/filter.h"
#include "core/engine/settings.h"
#include "core/history/users.h"

namespace longtail {

// Items that pass the filter are ranked as if they were worth `factor` times as much.
struct Boost {
  Filter filter;
  double factor = 1;
};

// At most so many items of a list may share a value of the attribute.
struct Cap {
  std::string attribute;
  size_t most = 1;
};

// A request for a list.
struct Query {
  Visitor visitor;
  size_t count = 10;
  std::string scenario{kDefaultName};
  Attributes context;
  std::vector<std::string> candidate_ids;
  std::vector<double> candidate_scores;          // None, or one for each id.
  std::vector<Attributes> candidate_attributes;  // The same.
  std::vector<std::string> external_ids;         // The caller's list, if the policy is `external`.
  std::vector<std::string> exclude_ids;
  std::vector<std::string> paged_ids;  // Of earlier pages.
  std::optional<Filter> filter;
  std::vector<Boost> boosts;
  std::optional<Cap> cap;
  std::vector<std::string> similar_to;
  std::optional<Similarity> similarity;
  std::optional<bool> allow_repeats;
  std::optional<Policy> policy;
  bool incognito = false;
  bool explain = false;
  bool dry_run = false;
  std::string recommendation_id;  // The caller's own, if any.
};

// Calls `visit(field, condition)` for each part of the filter and the boosts that names an
// attribute.
void ForEachCondition(const Query& query, const auto& visit) {
  const auto walk = [&](this const auto& self, std::string_view field,
                        const Filter& filter) -> void {
    if (!filter.attribute.empty()) visit(field, filter);
    for (const Filter& part : filter.parts) self(field, part);
  };
  if (query.filter) walk("filter", *query.filter);
  for (const Boost& boost : query.boosts) walk("boosts", boost.filter);
}

}  // namespace longtail
