#pragma once

#include <stop_token>

#include "core/engine/tenant.h"
#include "core/ranking/trainer.h"

namespace longtail {

// Keeps one tenant's model in step with its facts. It trains on its own copies, so it never holds
// up serving or the fold. The caller decides when each step runs. Not thread-safe.
class Learner {
 public:
  // Carries on from the model that the tenant has.
  explicit Learner(Tenant& tenant, uint64_t seed = 1, RunBoth run_both = nullptr);

  // Whether the log has changed by a quarter since the model was last trained afresh.
  bool NeedsRefit() const;

  // Changes to histories since the last pass of each kind.
  uint64_t Unfitted() const;
  uint64_t Unlearned() const;

  // Takes a few SGD steps for each new action.
  void Absorb();

  // Passes over the whole log, as Trainer describes them. Each publishes, unless it is stopped.
  void Refit(Micros now, const std::stop_token& stop = {});
  void Refresh(Micros now, const std::stop_token& stop = {});
  void Derive(Micros now);

  // Gives requests what Absorb has learned, and the traits of new items.
  void Publish(Micros now);
  bool HasNews() const;

 private:
  // Goes back to the published model, after a pass that was stopped.
  void Abandon();
  Histories CopyLog();
  Inventory TakeInventory(Micros now);

  Tenant& tenant_;
  Trainer trainer_;
  uint64_t fitted_actions_;
  uint64_t learned_actions_;
  uint64_t copied_actions_ = 0;
  uint64_t catalog_edits_ = 0;
  bool absorbed_ = false;
};

}  // namespace longtail
