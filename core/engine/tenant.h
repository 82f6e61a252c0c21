#pragma once

#include <map>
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
#include "core/base/status.h"
#include "core/catalog/catalog.h"
#include "core/engine/settings.h"
#include "core/history/histories.h"
#include "core/history/users.h"
#include "core/ranking/model.h"

namespace longtail {

// Named things that are created on first use, up to a limit, and then never move. Thread-safe.
template <typename T, size_t Limit>
class Registry {
 public:
  T* Find(std::string_view name) const {
    const auto entries = entries_.Read();
    const auto found = entries->find(name);
    return found == entries->end() ? nullptr : found->second.get();
  }

  // What is not there reads as an empty one would.
  const T& FindOrEmpty(std::string_view name) const {
    static const T kEmpty;
    const T* found = Find(name);
    return found != nullptr ? *found : kEmpty;
  }

  // Fails if `name` is new and there is no room. `kind` is what the error calls it.
  absl::Status CheckRoom(std::string_view kind, std::string_view name) const {
    if (Find(name) != nullptr || entries_.Read()->size() < Limit) return absl::OkStatus();
    return Invalid(Absl(kind), " \"", Absl(name), "\" would be one more than the limit of ", Limit);
  }

  absl::StatusOr<T*> FindOrAdd(std::string_view kind, std::string_view name) {
    if (T* found = Find(name)) return found;
    RETURN_IF_ERROR(CheckRoom(kind, name));
    return entries_.Write()->emplace(name, std::make_unique<T>()).first->second.get();
  }

  // Ordered by name.
  std::vector<std::pair<std::string, T*>> List() const {
    const auto entries = entries_.Read();
    std::vector<std::pair<std::string, T*>> list;
    list.reserve(entries->size());
    for (const auto& [name, value] : *entries) list.emplace_back(name, value.get());
    return list;
  }

 private:
  Guarded<std::map<std::string, std::unique_ptr<T>, std::less<>>> entries_;
};

// One placement of lists, with its own settings, bandit and statistics.
struct Scenario {
  ScenarioSettings settings;
  Bandit bandit;
  Budget budget;
  FairShare fair_share;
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

  Guarded<Catalog> catalog;
  Guarded<Users> users;
  Guarded<Histories> histories;
  Guarded<Exposure> exposure;
  Registry<Guarded<Scenario>, limits::kScenarios> scenarios;
  Guarded<Counters> counters;

  Guarded<std::vector<Touch>> touches;  // Bounded: training passes catch up with the overflow.
  Guarded<std::shared_ptr<const Model>> model;
};

using Tenants = Registry<Tenant, limits::kTenants>;

}  // namespace longtail
