#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/bandit/bandit.h"
#include "core/bandit/budget.h"
#include "core/bandit/exposure.h"
#include "core/bandit/fair_share.h"
#include "core/base/guarded.h"
#include "core/base/limits.h"
#include "core/base/registry.h"
#include "core/catalog/catalog.h"
#include "core/catalog/listing.h"
#include "core/engine/early_events.h"
#include "core/engine/experiment.h"
#include "core/engine/idleness.h"
#include "core/engine/logins.h"
#include "core/engine/settings.h"
#include "core/history/fatigue.h"
#include "core/history/histories.h"
#include "core/history/users.h"
#include "core/ranking/model.h"

namespace longtail {

// One placement of lists, with its own settings, bandit and statistics.
struct Scenario {
  ScenarioSettings settings;
  Bandit bandit;
  Budget budget;
  FairShare fair_share;
  Fatigue fatigue;
  std::vector<Cohort> cohorts;  // For each of the settings' variants.
  Micros experiment_start = 0;
  Micros born = 0;  // Earlier lists belong to a deleted scenario of the same name.
  uint64_t decisions = 0;
  uint64_t impressions = 0;
  uint64_t rewarded_impressions = 0;
  double reward = 0;
};

struct Counters {
  uint64_t serial = 0;   // Of the latest event or decision.
  uint64_t events = 0;   // Accepted.
  uint64_t actions = 0;  // Changes to histories.
  uint64_t unmatched_rewards = 0;
  Micros last_decision = 0;
  Micros born = 0;   // The time of the tenant's first record.
  Micros ahead = 0;  // As its latest record had it.
};

// An action that the learner has not yet seen.
struct Touch {
  UserIndex user{};
  ItemIndex item{};
};

// One catalogue, with its users and models. Any thread may read it. Only the fold writes the
// facts, and only the tenant's learner writes the model. Nobody holds two of the locks at once,
// except the fold, which is the only one that could wait for them in a circle.
struct Tenant {
  Tenant() { *model.Write() = std::make_shared<const Model>(); }

  std::shared_ptr<const Model> PinModel() const { return *model.Read(); }

  Guarded<TenantSettings> settings;
  Guarded<Catalog> catalog;
  Guarded<Users> users;
  Guarded<Histories> histories;
  Guarded<Exposure> exposure;
  Registry<Guarded<Scenario>, limits::kScenarios> scenarios;
  Guarded<Counters> counters;
  Guarded<WaitingRoom> waiting;
  Guarded<Idleness> idleness;
  Guarded<Listing> listing;  // Worked out from the catalogue and the histories, and not stored.
  Guarded<Logins> logins;    // No fact: requests add to it.

  Guarded<std::vector<Touch>> touches;  // Bounded: training passes catch up with the overflow.
  Guarded<std::shared_ptr<const Model>> model;
};

using Tenants = Registry<Tenant, limits::kTenants>;

}  // namespace longtail
