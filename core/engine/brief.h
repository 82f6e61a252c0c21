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
  // For the decision. A crowd's id stays if there is no other: it may be a crawler's, whose lists
  // must be known for one caller's.
  Visitor logged;
  bool logs_in = false;  // Whether its session is to join its user.
  Attributes context;
  Profile profile;

  Policy policy = Policy::kLongtail;
  std::string variant;   // If the request is in an experiment.
  uint32_t cluster = 0;  // The visitor's, in that.
  Budget budget;
  double budget_share = 0;
  bool counts_on_impression = false;

  // The items that the list is to be around, if any are known.
  std::vector<ItemIndex> seeds;
  Similarity similarity = Similarity::kAlike;

  // An item that the visitor has rejected, or consumed by this behaviour or a stronger one, is out.
  std::optional<Behavior> consuming;
  bool bars_rejected = true;
  std::vector<ItemIndex> resting;

  bool Bars(const Affinity& own) const {
    return (bars_rejected && own.rejected) || (consuming && own.Reached(*consuming) > 0);
  }

  // Under `longtail`, all that departs from the greedy list is paid from the budget.
  bool Explores() const {
    return longtail::Explores(policy) && (policy != Policy::kLongtail || budget_share > 0);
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
