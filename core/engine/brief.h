#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/engine/query.h"
#include "core/engine/tenant.h"

namespace longtail {

// A query, with what its visitor's history and its scenario's settings add to it.
struct Brief {
  const Query& query;
  Micros now = 0;
  Visitor visitor;  // Empty if the request may not use it.
  Attributes context;
  Profile profile;

  Policy policy = Policy::kLongtail;
  std::string variant;   // If the request is in an experiment.
  uint32_t cluster = 0;  // The visitor's, in that.
  Budget budget;
  bool counts_on_impression = false;

  // The items that the list is to be around, if any are known.
  std::vector<ItemIndex> seeds;
  Similarity similarity = Similarity::kAlike;

  // An item that the visitor has disliked, or consumed by this behaviour or a stronger one, is out.
  std::optional<Behavior> consuming;
  bool bars_dislikes = true;
  std::vector<ItemIndex> resting;

  bool Bars(const Affinity& own) const {
    return (bars_dislikes && own.Count(Behavior::kDislike) > 0) ||
           (consuming && own.Reached(*consuming) > 0);
  }

  // The ids that the caller wants ranked, if any.
  const std::vector<std::string>& Offered() const {
    return policy == Policy::kExternal && !query.external_ids.empty() ? query.external_ids
                                                                      : query.candidate_ids;
  }
};

// `seed` places a visitor who has no id in an experiment.
Brief ReadBrief(const Tenant& tenant, const Guarded<Scenario>& scenario, const Sources& sources,
                const Query& query, Micros now, uint64_t seed);

}  // namespace longtail
