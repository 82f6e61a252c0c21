#include "core/engine/fold.h"

#include "core/base/hash.h"
#include "core/engine/fold_events.h"

namespace longtail {
namespace {

void UpdateMember(Tenant& tenant, ItemIndex item, Micros now) {
  const bool member = tenant.catalog.Read()->CanShow(item, now);
  tenant.exposure.Write()->SetMember(item, member);
}

// Folds each kind of change.
class Folder {
 public:
  Folder(const std::string& name, Tenant& tenant, Ledger& ledger, Micros now)
      : name_(name), tenant_(tenant), ledger_(ledger), now_(now) {}

  absl::StatusOr<Outcome> operator()(EventBatch& batch) const {
    return FoldEvents(batch.events, name_, tenant_, ledger_, now_);
  }

  absl::StatusOr<Outcome> operator()(Decision& decision) const {
    ASSIGN_OR_RETURN(auto* guarded, tenant_.scenarios.FindOrAdd("scenario", decision.scenario));
    const Visitor& visitor = decision.visitor;
    if (!visitor.user_id.empty() && !visitor.session_id.empty()) AdmitVisitor(tenant_, visitor);
    for (const std::string& id : decision.new_item_ids) decision.shortlist.push_back(Candidate(id));
    decision.new_item_ids.clear();

    KeptDecision kept;
    kept.round = {.serial = NextSerial(), .time = now_, .context_effect = decision.context_effect};
    kept.round.list.reserve(decision.slots.size());
    for (const Slot& slot : decision.slots) {
      kept.round.list.push_back(
          {Candidate(slot.item_id), slot.log_share, slot.expected, slot.factor});
    }
    kept.decision = std::move(decision);
    Learn(*guarded->Write(), kept);
    if (kept.teaches) {
      const auto exposure = tenant_.exposure.Write();
      for (const Showing& showing : kept.round.list) exposure->Show(showing.item);
    }
    ledger_.AddDecision(name_, kept);
    return Outcome{.accepted = 1};
  }

  absl::StatusOr<Outcome> operator()(ItemUpserts& upserts) const {
    for (Item& item : upserts.items) PutItem(tenant_, {std::move(item)}, now_);
    return Outcome{.accepted = upserts.items.size()};
  }

  absl::StatusOr<Outcome> operator()(const ItemDeletions& deletions) const {
    Outcome outcome;
    for (const std::string& id : deletions.item_ids) {
      const auto item = tenant_.catalog.Read()->Find(id);
      if (item && (*tenant_.catalog.Read())[*item].standing != Standing::kDeleted)
        ++outcome.accepted;
      // Even an unknown id leaves its mark, since its events may still be on their way.
      PutItem(tenant_, {{.id = id}, Standing::kDeleted}, now_);
    }
    return outcome;
  }

  absl::StatusOr<Outcome> operator()(UserUpserts& upserts) const {
    for (User& user : upserts.users) {
      const auto users = tenant_.users.Write();
      users->SetAttributes(users->Intern(Visitor{.user_id = user.id}.Key()),
                           std::move(user.attributes));
    }
    return Outcome{.accepted = upserts.users.size()};
  }

  absl::StatusOr<Outcome> operator()(const UserDeletion& deletion) const {
    const auto user = tenant_.users.Read()->Find(Visitor{.user_id = deletion.user_id}.Key());
    if (!user) return Outcome{};
    tenant_.users.Write()->Erase(*user);
    const size_t erased = tenant_.histories.Write()->Take(*user).size();
    tenant_.counters.Write()->actions += erased;
    return Outcome{.accepted = 1};
  }

  absl::StatusOr<Outcome> operator()(const ScenarioUpdate& update) const {
    ASSIGN_OR_RETURN(auto* guarded, tenant_.scenarios.FindOrAdd("scenario", update.scenario));
    const auto scenario = guarded->Write();
    ScenarioSettings& settings = scenario->settings;
    if (update.settings.policy) settings.policy = update.settings.policy;
    if (update.settings.budget) settings.budget = update.settings.budget;
    if (update.settings.attribution_window)
      settings.attribution_window = update.settings.attribution_window;
    return Outcome{.accepted = 1};
  }

 private:
  uint64_t NextSerial() const {
    const auto counters = tenant_.counters.Write();
    counters->last_decision = now_;
    return ++counters->serial;
  }

  ItemIndex Candidate(const std::string& id) const {
    const auto item = tenant_.catalog.Read()->Find(id);
    return item ? *item : PutItem(tenant_, {{.id = id}, Standing::kCandidate}, now_);
  }

  static void Learn(Scenario& scenario, KeptDecision& kept) {
    const Decision& decision = kept.decision;
    ++scenario.decisions;
    scenario.impressions += decision.slots.size();
    const std::string visitor = decision.visitor.Key();
    kept.teaches = visitor.empty() || scenario.fair_share.Admit(StableHash(visitor));
    if (!kept.teaches) return;
    scenario.bandit.features.Learn(decision.context);
    kept.round.x = scenario.bandit.features.Encode(decision.context);
    scenario.bandit.Show(kept.round);
    if (decision.policy == Policy::kLongtail) {
      scenario.budget.Spend(scenario.settings.Budget(), decision.greedy_reward,
                            decision.served_reward);
    }
  }

  const std::string& name_;
  Tenant& tenant_;
  Ledger& ledger_;
  Micros now_;
};

}  // namespace

absl::StatusOr<Outcome> Fold(Record record, Tenants& tenants, Ledger& ledger) {
  ASSIGN_OR_RETURN(Tenant * tenant, tenants.FindOrAdd("tenant", record.tenant));
  if (tenant->catalog.Read()->HasWindowEdgeBy(record.time)) {
    const std::vector<ItemIndex> changed = tenant->catalog.Write()->Advance(record.time);
    for (const ItemIndex item : changed) UpdateMember(*tenant, item, record.time);
  }
  return std::visit(Folder(record.tenant, *tenant, ledger, record.time), record.change);
}

ItemIndex PutItem(Tenant& tenant, Catalog::Entry entry, Micros now) {
  const ItemIndex item = tenant.catalog.Write()->Put(std::move(entry), now);
  UpdateMember(tenant, item, now);
  return item;
}

std::optional<UserIndex> AdmitVisitor(Tenant& tenant, const Visitor& visitor) {
  const std::string key = visitor.Key();
  if (key.empty()) return std::nullopt;
  const auto known = tenant.users.Read()->Find(key);
  const UserIndex user = known ? *known : tenant.users.Write()->Intern(key);
  if (visitor.user_id.empty() || visitor.session_id.empty()) return user;
  if (const auto session = tenant.users.Write()->Join(visitor.SessionKey(), user)) {
    const auto histories = tenant.histories.Write();
    for (const Action& action : histories->Take(*session)) histories->Add(user, action);
  }
  return user;
}

}  // namespace longtail
