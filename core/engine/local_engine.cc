#include "core/engine/local_engine.h"

#include "core/engine/fold.h"
#include "core/engine/recommend.h"

namespace longtail {

LocalEngine::LocalEngine(uint64_t seed)
    : tenant_(**tenants_.FindOrAdd("tenant", kDefaultName)),
      learner_(tenant_, seed),
      random_(seed) {}

absl::StatusOr<Decision> LocalEngine::Recommend(const Query& query, Micros now) {
  ASSIGN_OR_RETURN(Decision decision,
                   longtail::Recommend(tenants_, kDefaultName, query, now, random_.Next()));
  if (query.dry_run || decision.slots.empty()) return decision;
  ++decisions_;
  if (decision.id.empty()) decision.id = absl::StrCat("decision-", decisions_);
  RETURN_IF_ERROR(Apply(decision, now));
  constexpr uint64_t kDecisionsPerStudy = 256;
  if (decisions_ % kDecisionsPerStudy == 0) Study(now);
  return decision;
}

absl::Status LocalEngine::Apply(Change change, Micros now) {
  return Fold({std::string(kDefaultName), std::move(change), now}, tenants_, ledger_).status();
}

void LocalEngine::Study(Micros now) {
  const uint64_t actions = tenant_.counters.Read()->actions;
  if (learner_.NeedsRefit()) {
    learner_.Refit(now);
  } else if (learner_.Unlearned() > actions / 50) {
    learner_.Refresh(now);
  } else {
    learner_.Absorb();
    if (learner_.HasNews()) learner_.Publish(now);
  }
}

}  // namespace longtail
