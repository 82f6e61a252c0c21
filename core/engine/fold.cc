#include "core/engine/fold.h"

#include "core/engine/fold_events.h"
#include "core/engine/showings.h"
#include "core/engine/sweep.h"

namespace longtail {
namespace {

void UpdateMember(Tenant& tenant, ItemIndex item, Micros now) {
  const bool member = tenant.catalog.Read()->CanShow(item, now);
  tenant.exposure.Write()->SetMember(item, member);
}

// Makes a key stand for a user, and gives them its history. Returns how many actions moved.
size_t Join(Tenant& tenant, const std::string& key, UserIndex user) {
  const std::optional<UserIndex> former = tenant.users.Write()->Join(key, user);
  if (!former) return 0;
  const auto histories = tenant.histories.Write();
  const std::vector<Action> moved = histories->Take(*former);
  for (const Action& action : moved) histories->Add(user, action);
  return moved.size();
}

// Folds each kind of change.
class Folder {
 public:
  Folder(const Record& record, Tenants& tenants, Tenant& tenant, Ledger& ledger)
      : name_(record.tenant),
        tenants_(tenants),
        tenant_(tenant),
        ledger_(ledger),
        now_(record.time),
        made_(record.made) {}

  absl::StatusOr<Outcome> operator()(EventBatch& batch) const {
    return FoldEvents(batch.events, name_, tenant_, ledger_, now_, made_.has_value());
  }

  absl::StatusOr<Outcome> operator()(Decision& decision) const {
    ASSIGN_OR_RETURN(const auto scenario,
                     tenant_.scenarios.FindOrAdd("scenario", decision.scenario));
    const Visitor& visitor = decision.visitor;
    // Its visitor was deleted while it was on its way.
    if (tenant_.users.Read()->IsErased(visitor, now_)) return Outcome{};
    if (!visitor.user_id.empty() && !visitor.session_id.empty()) AdmitVisitor(tenant_, visitor);
    for (const std::string& id : decision.new_item_ids) decision.shortlist.push_back(Candidate(id));

    KeptDecision kept;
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
    if (made_) FoldEarlyEvents(tenant_, kept, *made_);
    ledger_.AddDecision(name_, kept);
    return Outcome{.accepted = 1};
  }

  absl::StatusOr<Outcome> operator()(ItemUpserts& upserts) const {
    for (Item& item : upserts.items) {
      PutItem(tenant_, {std::move(item), Standing::kListed, now_}, now_);
    }
    return Outcome{.accepted = upserts.items.size()};
  }

  absl::StatusOr<Outcome> operator()(const ItemDeletions& deletions) const {
    Outcome outcome;
    // Even an unknown id leaves its mark, since its events may still be on their way.
    for (const std::string& id : deletions.item_ids) outcome.accepted += Delete(id) ? 1 : 0;
    const size_t swept = deletions.written_before ? tenant_.catalog.Read()->size() : 0;
    for (uint32_t item = 0; item < swept; ++item) {
      const Catalog::Entry& entry =
          (*tenant_.catalog.Read())[ItemIndex{item}];  // Only the fold changes it.
      if (entry.standing == Standing::kListed && entry.written < *deletions.written_before) {
        outcome.accepted += Delete(entry.item.id) ? 1 : 0;
      }
    }
    return outcome;
  }

  absl::StatusOr<Outcome> operator()(UserUpserts& upserts) const {
    for (User& user : upserts.users) {
      const std::string key = Visitor{user.id}.Key();
      const auto users = tenant_.users.Write();
      users->Lift(key);
      users->SetAttributes(users->Intern(key), std::move(user.attributes));
    }
    return Outcome{.accepted = upserts.users.size()};
  }

  absl::StatusOr<Outcome> operator()(const UserMerge& merge) const {
    std::string from = Visitor{merge.from_user_id}.Key();
    const Visitor into{merge.into_user_id};
    {
      const auto users = tenant_.users.Read();
      if (users->IsErased(from, now_) || users->IsErased(into, now_)) {
        return Invalid("from_user_id or into_user_id was deleted");
      }
      if (const auto owner = users->Find(from)) from = users->Key(*owner);
    }
    const size_t moved = Join(tenant_, from, *AdmitVisitor(tenant_, into));
    tenant_.counters.Write()->actions += moved;
    return Outcome{.accepted = moved};
  }

  absl::StatusOr<Outcome> operator()(const UserDeletion& deletion) const {
    const std::optional<UserIndex> user =
        tenant_.users.Write()->Erase(deletion.visitor.Key(), now_);
    DropErasedEvents();
    if (!user) return Outcome{};
    const size_t erased = tenant_.histories.Write()->Take(*user).size();
    tenant_.counters.Write()->actions += erased;
    return Outcome{.accepted = 1};
  }

  absl::StatusOr<Outcome> operator()(const ScenarioUpdate& update) const {
    ASSIGN_OR_RETURN(const auto guarded, tenant_.scenarios.FindOrAdd("scenario", update.scenario));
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

  void DropErasedEvents() const {
    const auto users = tenant_.users.Read();
    const auto waiting = tenant_.waiting.Write();
    for (EarlyEvents* table : {&waiting->named, &waiting->unnamed}) {
      std::vector<uint64_t> erased;
      for (const auto& [serial, early] : table->by_serial()) {
        const Visitor& visitor = early.event.visitor;
        if (users->IsErased(visitor, early.heard) ||
            users->IsErased(Visitor{.session_id = visitor.session_id}, early.heard)) {
          erased.push_back(serial);
        }
      }
      for (const uint64_t serial : erased) table->Take(serial);
    }
  }

  // Returns whether the item existed.
  bool Delete(const std::string& id) const {
    const auto item = tenant_.catalog.Read()->Find(id);
    const bool existed = item && (*tenant_.catalog.Read())[*item].standing != Standing::kDeleted;
    PutItem(tenant_, {{.id = id}, Standing::kDeleted}, now_);
    return existed;
  }

  const std::string& name_;
  Tenants& tenants_;
  Tenant& tenant_;
  Ledger& ledger_;
  Micros now_;
  std::optional<Micros> made_;
};

absl::StatusOr<Outcome> FoldChange(Record& record, Tenants& tenants, Ledger& ledger) {
  const bool creates = !std::holds_alternative<TenantDeletion>(record.change) &&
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
  if (tenant->catalog.Read()->HasWindowEdgeBy(record.time)) {
    const std::vector<ItemIndex> changed = tenant->catalog.Write()->Advance(record.time);
    for (const ItemIndex item : changed) UpdateMember(*tenant, item, record.time);
  }
  DismissEarlyEvents(*tenant, record.time);
  return std::visit(Folder(record, tenants, *tenant, ledger), record.change);
}

}  // namespace

absl::StatusOr<Outcome> Fold(Record record, Tenants& tenants, Ledger& ledger) {
  absl::StatusOr<Outcome> outcome = FoldChange(record, tenants, ledger);
  if (outcome.ok()) outcome->time = record.time;
  return outcome;
}

ItemIndex PutItem(Tenant& tenant, Catalog::Entry entry, Micros now) {
  const ItemIndex item = tenant.catalog.Write()->Put(std::move(entry), now);
  UpdateMember(tenant, item, now);
  tenant.idleness.Write()->Use(item);
  return item;
}

ItemIndex AdmitItem(Tenant& tenant, Catalog::Entry entry, Micros now) {
  if (tenant.catalog.Read()->HasTombstone(entry.item.id)) entry.standing = Standing::kDeleted;
  return PutItem(tenant, std::move(entry), now);
}

std::optional<UserIndex> AdmitVisitor(Tenant& tenant, const Visitor& visitor) {
  const std::string key = visitor.Key();
  if (key.empty()) return std::nullopt;
  tenant.idleness.Write()->Use(visitor);
  const auto known = tenant.users.Read()->Find(key);
  const UserIndex user = known ? *known : tenant.users.Write()->Intern(key);
  if (!visitor.user_id.empty() && !visitor.session_id.empty()) {
    Join(tenant, visitor.SessionKey(), user);
  }
  return user;
}

}  // namespace longtail
