#include "core/engine/fold.h"

#include "core/engine/fold_events.h"
#include "core/engine/fold_items.h"
#include "core/engine/fold_users.h"
#include "core/engine/showings.h"
#include "core/engine/sweep.h"

namespace longtail {
namespace {

// Folds each kind of change.
class Folder {
 public:
  Folder(const Record& record, Tenants& tenants, Tenant& tenant, Ledger& ledger)
      : name_(record.tenant),
        tenants_(tenants),
        tenant_(tenant),
        ledger_(ledger),
        now_(record.time),
        ahead_(record.ahead),
        made_(record.made) {}

  absl::StatusOr<Outcome> operator()(EventBatch& batch) const {
    return FoldEvents(batch.events, name_, tenant_, ledger_, now_, made_.has_value());
  }

  absl::StatusOr<Outcome> operator()(Decision& decision) const {
    const Visitor& visitor = decision.visitor;
    // Its visitor was deleted while it was on its way.
    if (tenant_.users.Read()->IsErased(visitor)) return Outcome{};
    if (!visitor.user_id.empty() && !visitor.session_id.empty()) {
      AdmitVisitor(tenant_, visitor);
      if (!tenant_.logins.Read()->empty()) {
        tenant_.logins.Write()->Drop([&](const Visitor& login) { return login == visitor; });
      }
    }
    if (decision.slots.empty()) return Outcome{};  // It was logged for its login alone.
    ASSIGN_OR_RETURN(const auto scenario, AdmitScenario(decision.scenario));

    for (const std::string& id : decision.new_item_ids) decision.shortlist.push_back(Candidate(id));

    KeptDecision kept{.served = made_.value_or(now_ - ahead_)};
    kept.round = {.serial = NextSerial(), .time = now_, .context_effect = decision.context_effect};
    kept.round.list.reserve(decision.slots.size());
    // A sweep may have forgotten one of its items while it was on its way.
    const bool by_id = !decision.new_item_ids.empty() || tenant_.idleness.Read()->swept != 0;
    for (Slot& slot : decision.slots) {
      if (by_id) slot.showing.item = Candidate(slot.item_id);
      kept.round.list.push_back(slot.showing);
    }
    NoteUse(decision);
    decision.new_item_ids.clear();
    kept.decision = std::move(decision);
    LearnDecision(tenant_, *scenario->Write(), kept);
    if (made_) FoldEarlyEvents(tenant_, kept);
    ledger_.AddDecision(name_, kept);
    return Outcome{.accepted = 1};
  }

  template <typename Items>
    requires requires(Tenant& tenant, Items& items) { FoldItems(tenant, items, 0); }
  absl::StatusOr<Outcome> operator()(Items& items) const {
    return FoldItems(tenant_, items, now_);
  }

  template <typename People>
    requires requires(Tenant& tenant, People& people) { FoldUsers(tenant, people); }
  absl::StatusOr<Outcome> operator()(People& people) const {
    return FoldUsers(tenant_, people);
  }

  absl::StatusOr<Outcome> operator()(const UserDeletion& deletion) const {
    return FoldUsers(tenant_, deletion, now_);
  }

  absl::StatusOr<Outcome> operator()(const ScenarioDeletion& deletion) const {
    return Outcome{.accepted = tenant_.scenarios.Erase(deletion.scenario) ? 1U : 0U};
  }

  absl::StatusOr<Outcome> operator()(const ScenarioUpdate& update) const {
    ASSIGN_OR_RETURN(const auto guarded, AdmitScenario(update.scenario));
    const auto scenario = guarded->Write();
    if (update.settings.variants && update.settings.variants != scenario->settings.variants) {
      scenario->cohorts.assign(update.settings.variants->size(),
                               {.budget = {.log_price = scenario->budget.log_price}});
      scenario->experiment_start = now_;
    }
    if (update.reset) scenario->settings = {.variants = scenario->settings.variants};
    scenario->settings.Merge(update.settings);
    return Outcome{.accepted = 1};
  }

  absl::StatusOr<Outcome> operator()(const TenantUpdate& update) const {
    TenantSettings settings = *tenant_.settings.Read();
    for (const auto& [name, behavior] : update.settings.behaviors) {
      settings.behaviors[name] = behavior;
    }
    if (settings.behaviors.size() > limits::kCustomBehaviors) {
      return Invalid("behaviors would be over the limit of ", limits::kCustomBehaviors);
    }
    const bool new_goal = update.sets_goal && settings.goal != update.settings.goal;
    if (new_goal) settings.goal = update.settings.goal;
    if (update.settings.unlisted_items) settings.unlisted_items = update.settings.unlisted_items;
    *tenant_.settings.Write() = std::move(settings);
    // Every action means something else under a new goal, which makes the learner train afresh.
    if (new_goal) tenant_.counters.Write()->actions += TotalInterest(*tenant_.histories.Read());
    return Outcome{.accepted = 1};
  }

  absl::StatusOr<Outcome> operator()(const TenantDeletion& /*deletion*/) const {
    return Outcome{.accepted = tenants_.Erase(name_) ? 1U : 0U};
  }

  absl::StatusOr<Outcome> operator()(const Sweep& sweep) const {
    FoldSweep(tenant_, sweep, now_);
    return Outcome{};
  }

 private:
  absl::StatusOr<std::shared_ptr<Guarded<Scenario>>> AdmitScenario(const std::string& name) const {
    if (auto known = tenant_.scenarios.Find(name)) return known;
    ASSIGN_OR_RETURN(auto added, tenant_.scenarios.FindOrAdd("scenario", name));
    added->Write()->born = now_;
    return added;
  }

  void NoteUse(const Decision& decision) const {
    const auto idleness = tenant_.idleness.Write();
    idleness->Use(decision.visitor);
    for (const Slot& slot : decision.slots) idleness->Use(slot.showing.item);
    for (const ItemIndex item : decision.shortlist) idleness->Use(item);
  }

  uint64_t NextSerial() const {
    const auto counters = tenant_.counters.Write();
    counters->last_decision = now_;
    return ++counters->serial;
  }

  ItemIndex Candidate(const std::string& id) const {
    const auto item = tenant_.catalog.Read()->Find(id);
    return item ? *item : AdmitItem(tenant_, {{.id = id}, Standing::kCandidate}, now_);
  }

  const std::string& name_;
  Tenants& tenants_;
  Tenant& tenant_;
  Ledger& ledger_;
  Micros now_;
  Micros ahead_;
  std::optional<Micros> made_;
};

// The clock has been put right. What it dated while it was wrong moves back with it; the rest of
// the facts go by log time, which has only skipped ahead.
void FollowClock(Tenant& tenant, const Record& record) {
  const Micros error = record.ahead - std::exchange(tenant.counters.Write()->ahead, record.ahead);
  const Micros wall = record.time - record.ahead;
  // A tenant that began after that time may have been right, and the clock be wrong now.
  if (tenant.counters.Read()->born - (record.ahead - error) > wall) return;
  const size_t moved = tenant.histories.Write()->Rewind(wall, error);
  tenant.counters.Write()->actions += moved;
  RecountListing(tenant);
  const auto users = tenant.users.Write();
  for (auto& [digest, tombstone] : users->tombstones()) {
    if (tombstone.time - tombstone.ahead > wall) tombstone.ahead += error;
  }
}

absl::StatusOr<Outcome> FoldChange(Record& record, Tenants& tenants, Ledger& ledger) {
  const bool creates = !std::holds_alternative<TenantDeletion>(record.change) &&
                       !std::holds_alternative<ScenarioDeletion>(record.change) &&
                       !std::holds_alternative<Sweep>(record.change);
  if (!creates && !tenants.Find(record.tenant)) return Outcome{};
  // A decision names items by index, which means nothing if its tenant was deleted meanwhile.
  const auto* decision = std::get_if<Decision>(&record.change);
  if (decision != nullptr && decision->tenant_born != 0 &&
      decision->tenant_born != tenants.FindOrEmpty(record.tenant)->counters.Read()->born) {
    return Outcome{};
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant,
                   tenants.FindOrAdd("tenant", record.tenant));
  if (tenant->counters.Read()->born == 0) tenant->counters.Write()->born = record.time;
  if (tenant->counters.Read()->ahead != record.ahead) FollowClock(*tenant, record);
  AdvanceCatalog(*tenant, record.time);
  DismissEarlyEvents(*tenant, record.time);
  auto outcome = std::visit(Folder(record, tenants, *tenant, ledger), record.change);
  SettleUnlisted(*tenant, record.time);
  return outcome;
}

}  // namespace

absl::StatusOr<Outcome> Fold(Record record, Tenants& tenants, Ledger& ledger) {
  absl::StatusOr<Outcome> outcome = FoldChange(record, tenants, ledger);
  if (outcome.ok()) outcome->time = record.time;
  return outcome;
}

}  // namespace longtail
