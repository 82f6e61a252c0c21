#pragma once

#include "core/base/random.h"
#include "core/engine/learner.h"
#include "core/engine/memory_ledger.h"
#include "core/engine/service.h"
#include "core/engine/tenant.h"

namespace longtail {

// The server's engine on one thread, with nothing stored. It trains between requests, by their
// count rather than by the clock, so a seed gives the same lists on any run. Not thread-safe.
class LocalEngine : public Service {
 public:
  explicit LocalEngine(uint64_t seed);

  absl::StatusOr<Decision> Recommend(const Query& query, Micros now) override;
  absl::Status Apply(Change change, Micros now) override;

  // Trains afresh.
  void Train(Micros now) { learner_.Refit(now); }

  Tenant& tenant() { return tenant_; }

 private:
  void Study(Micros now);

  Tenants tenants_;
  Tenant& tenant_;
  MemoryLedger ledger_;
  Learner learner_;
  Random random_;
  uint64_t decisions_ = 0;
};

}  // namespace longtail
