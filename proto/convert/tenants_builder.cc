#include "proto/convert/tenants_builder.h"

#include <utility>

#include "core/engine/fold_items.h"
#include "core/ranking/signals.h"
#include "proto/convert/scenario_state.h"

namespace longtail {
namespace {

std::vector<Action> UnpackActions(const stored::Actions& in) {
  std::vector<Action> actions;
  actions.reserve(in.items_size());
  Micros time = 0;
  for (int i = 0; i < in.items_size(); ++i) {
    time += in.time_steps(i);
    actions.push_back(
        {time, static_cast<Behavior>(in.behaviors(i)), ItemIndex{in.items(i)}, in.values(i)});
  }
  return actions;
}

}  // namespace

absl::Status TenantsBuilder::Add(const stored::Part& part) {
  switch (part.part_case()) {
    case stored::Part::kTenant:
      return StartTenant(part.tenant());
    case stored::Part::kCatalogEntry:
      AddItem(part.catalog_entry());
      break;
    case stored::Part::kUser:
      AddUser(part.user());
      break;
    case stored::Part::kJoinedSession:
      tenant_->users.Write()->Join(part.joined_session().key(),
                                   UserIndex{part.joined_session().user()});
      tenant_->idleness.Write()->Set(part.joined_session().key(),
                                     part.joined_session().idle_days());
      break;
    case stored::Part::kSwept:
      AddSwept(part.swept());
      break;
    case stored::Part::kVacancy:
      AddVacancy(part.vacancy());
      break;
    case stored::Part::kItemTombstone:
      tenant_->catalog.Write()->tombstones()[part.item_tombstone().hash()] = {
          part.item_tombstone().time()};
      break;
    case stored::Part::kTombstone: {
      std::array<char, 16> digest{};
      Fill(part.tombstone().digest(), digest);
      tenant_->users.Write()->tombstones()[digest] = {
          part.tombstone().time(), part.tombstone().lifted(), part.tombstone().ahead()};
      break;
    }
    case stored::Part::kTiredVisitor:
      Restore(part.tired_visitor(), *scenario_->Write());
      break;
    case stored::Part::kEarlyEvent: {
      const stored::EarlyEvent& early = part.early_event();
      const Event event = Unpack(early.event());
      tenant_->waiting.Write()->For(event).Add(
          {event, early.serial(), early.heard(), early.remembered()});
      break;
    }
    case stored::Part::kCrowd:
      AddCrowd(part.crowd());
      RecountListing(*tenant_);
      SettleUnlisted(*tenant_, time_);
      break;
    case stored::Part::kScenario: {
      ASSIGN_OR_RETURN(scenario_, tenant_->scenarios.FindOrAdd("scenario", part.scenario().name()));
      Restore(part.scenario(), *scenario_->Write());
      break;
    }
    case stored::Part::kArm:
      Restore(part.arm(), *scenario_->Write());
      break;
    case stored::Part::kHeldRound:
      scenario_->Write()->bandit.held.push_back(Unpack(part.held_round()));
      break;
    case stored::Part::kLearnedItem:
      AddLearnedItem(part.learned_item());
      break;
    case stored::Part::kModel:
      FinishModel(part.model());
      break;
    case stored::Part::PART_NOT_SET:
      return absl::FailedPreconditionError("it holds a kind of part that a newer release wrote");
  }
  return absl::OkStatus();
}

absl::Status TenantsBuilder::StartTenant(const stored::TenantStart& in) {
  ASSIGN_OR_RETURN(tenant_, tenants_.FindOrAdd("tenant", in.name()));
  *tenant_->counters.Write() = {.serial = in.serial(),
                                .events = in.events(),
                                .actions = in.actions(),
                                .unmatched_rewards = in.unmatched_rewards(),
                                .last_decision = in.last_decision(),
                                .born = in.born(),
                                .ahead = in.ahead()};
  *tenant_->settings.Write() = Unpack(in.settings());
  return absl::OkStatus();
}

void TenantsBuilder::AddItem(const stored::CatalogEntry& in) {
  Catalog::Entry entry{Unpack(in.item()), static_cast<Standing>(in.standing()), in.written(),
                       in.upserted(), in.new_until()};
  if (!in.has_upserted()) entry.upserted = entry.item != Item{entry.item.id};
  const ItemIndex item = PutItem(*tenant_, std::move(entry), time_);
  tenant_->idleness.Write()->Set(item, in.idle_days());
}

void TenantsBuilder::AddSwept(const stored::Swept& in) {
  tenant_->idleness.Write()->swept = in.time();
  const auto catalog = tenant_->catalog.Write();
  std::deque<ItemIndex>& arrivals = catalog->arrivals().emplace();
  for (const uint32_t item : in.arrivals()) arrivals.push_back(ItemIndex{item});
}

void TenantsBuilder::AddVacancy(const stored::Vacancy& in) {
  if (in.of_user()) {
    tenant_->users.Write()->ids().RestoreRest(UserIndex{in.index()}, in.sweeps());
  } else {
    tenant_->catalog.Write()->ids().RestoreRest(ItemIndex{in.index()}, in.sweeps());
  }
}

void TenantsBuilder::AddUser(const stored::UserEntry& in) {
  tenant_->idleness.Write()->Set(in.key(), in.idle_days());
  const auto users = tenant_->users.Write();
  const UserIndex user = users->Intern(in.key());
  if (in.crowd()) users->MarkCrowd(user);
  users->SetAttributes(user, UnpackAll(in.attributes()));
  tenant_->histories.Write()->Restore(user, UnpackActions(in.history()));
}

void TenantsBuilder::AddCrowd(const stored::Crowd& in) {
  const auto histories = tenant_->histories.Write();
  for (const Action& action : UnpackActions(in.anonymous())) histories->AddAnonymous(action);
  // The timeline also remembers actions that the histories no longer hold.
  for (const int32_t day : in.active_days()) histories->timeline().Add(day * kDay);
  if (in.active_days_size() > 0) histories->timeline().Add(in.latest_action());
  const auto exposure = tenant_->exposure.Write();
  for (const uint32_t item : in.showings()) exposure->Show(ItemIndex{item});
}

void TenantsBuilder::AddLearnedItem(const stored::LearnedItem& in) {
  const size_t item = embeddings_.rows();
  if (item == 0) embeddings_ = Matrix(0, in.embedding_size());
  embeddings_.Resize(item + 1);
  Fill(in.embedding(), embeddings_[item]);
  if (in.mass() == 0 && in.neighbors().empty()) return;
  Neighbors::Row row{.mass = in.mass()};
  row.similar.reserve(in.neighbors_size());
  for (int i = 0; i < in.neighbors_size(); ++i) {
    row.similar.push_back({ItemIndex{in.neighbors(i)}, in.similarities(i)});
  }
  neighbors_.Set(static_cast<ItemIndex>(item), std::move(row));
}

void TenantsBuilder::FinishModel(const stored::ModelEnd& in) {
  auto model = std::make_shared<Model>();
  model->sources.embeddings = std::make_shared<Embeddings>(std::exchange(embeddings_, {}));
  model->sources.neighbors = std::exchange(neighbors_, {});
  if (in.signals_version() == kSignalsVersion) {
    model->fitted_actions = in.fitted_actions();
    model->learned_actions = in.learned_actions();
    if (!in.blend_output().empty()) {
      Blend& blend = model->blend.emplace(Blend::Prior());
      Fill(in.blend_input(), blend.input.values());
      Fill(in.blend_output(), blend.output);
    }
  }
  *tenant_->model.Write() = std::move(model);
}

}  // namespace longtail
