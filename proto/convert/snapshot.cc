#include "proto/convert/snapshot.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <utility>

#include "core/base/hash.h"
#include "core/engine/fold.h"
#include "core/ranking/signals.h"
#include "proto/convert/scenario_state.h"

namespace longtail {
namespace {

using NextPart = std::function<stored::Part&()>;

template <typename Actions>
void PackActions(const Actions& actions, stored::Actions& out) {
  Micros previous = 0;
  for (const Action& action : actions) {
    out.add_time_steps(action.time - std::exchange(previous, Micros{action.time}));
    out.add_behaviors(Raw(action.behavior));
    out.add_items(Raw(action.item));
    out.add_values(action.value);
  }
}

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

void PackCounters(const Counters& counters, stored::TenantStart& out) {
  out.set_serial(counters.serial);
  out.set_events(counters.events);
  out.set_actions(counters.actions);
  out.set_unmatched_rewards(counters.unmatched_rewards);
  out.set_last_decision(counters.last_decision);
  out.set_born(counters.born);
}

void PackCatalog(const Catalog& catalog, const NextPart& next) {
  for (uint32_t item = 0; item < catalog.size(); ++item) {
    stored::CatalogEntry& entry = *next().mutable_catalog_entry();
    Pack(catalog[ItemIndex{item}].item, *entry.mutable_item());
    entry.set_standing(static_cast<uint32_t>(catalog[ItemIndex{item}].standing));
    entry.set_written(catalog[ItemIndex{item}].written);
  }
}

void PackPeople(const Users& users, const Histories& histories, const Exposure& exposure,
                const NextPart& next) {
  for (uint32_t index = 0; index < users.size(); ++index) {
    const UserIndex user{index};
    stored::UserEntry& entry = *next().mutable_user();
    entry.set_key(users.Key(user));
    PackAll(users.AttributesOf(user), entry.mutable_attributes());
    PackActions(histories.Of(user), *entry.mutable_history());
  }
  for (const auto& [key, user] : users.joined()) {
    stored::JoinedSession& session = *next().mutable_joined_session();
    session.set_key(key);
    session.set_user(Raw(user));
  }
  for (const auto& [digest, tombstone] : users.tombstones()) {
    stored::Tombstone& packed = *next().mutable_tombstone();
    packed.set_digest(digest.data(), digest.size());
    packed.set_time(tombstone.time);
    packed.set_lifted(tombstone.lifted);
  }
  stored::Crowd& crowd = *next().mutable_crowd();
  PackActions(histories.anonymous(), *crowd.mutable_anonymous());
  const Timeline& timeline = histories.timeline();
  crowd.mutable_active_days()->Assign(timeline.days().begin(), timeline.days().end());
  crowd.set_latest_action(timeline.latest());
  for (const ItemIndex item : exposure.showings()) crowd.add_showings(Raw(item));
}

void PackScenario(const std::string& name, const Scenario& scenario, const NextPart& next) {
  stored::ScenarioStart& start = *next().mutable_scenario();
  start.set_name(name);
  Pack(scenario, start);
  for (const Arms::Entry& entry : scenario.bandit.arms.entries()) {
    Pack(entry, *next().mutable_arm());
  }
  for (const Arms::Entry& entry : scenario.bandit.trait_arms.entries()) {
    stored::ArmEntry& arm = *next().mutable_arm();
    Pack(entry, arm);
    arm.set_of_trait(true);
  }
  for (uint32_t generation = 0; generation < scenario.fatigue.generations.size(); ++generation) {
    for (const auto& [visitor, entries] : scenario.fatigue.generations[generation]) {
      stored::TiredVisitor& tired = *next().mutable_tired_visitor();
      tired.set_visitor(visitor);
      tired.set_generation(generation);
      Pack(entries, tired);
    }
  }
  for (const Round& round : scenario.bandit.held) Pack(round, *next().mutable_held_round());
}

void PackModel(const Model& model, const NextPart& next) {
  const Matrix& embeddings = model.sources.embeddings->index.vectors();
  for (uint32_t item = 0; item < embeddings.rows(); ++item) {
    stored::LearnedItem& learned = *next().mutable_learned_item();
    learned.mutable_embedding()->Assign(embeddings[item].begin(), embeddings[item].end());
    const Neighbors::Row& row = model.sources.neighbors[ItemIndex{item}];
    learned.set_mass(row.mass);
    for (const auto [neighbor, similarity] : row.similar) {
      learned.add_neighbors(Raw(neighbor));
      learned.add_similarities(similarity);
    }
  }
  stored::ModelEnd& end = *next().mutable_model();
  end.set_fitted_actions(model.fitted_actions);
  end.set_learned_actions(model.learned_actions);
  end.set_signals_version(kSignalsVersion);
  if (!model.blend) return;
  end.mutable_blend_input()->Assign(model.blend->input.values().begin(),
                                    model.blend->input.values().end());
  end.mutable_blend_output()->Assign(model.blend->output.begin(), model.blend->output.end());
}

void PackWaiting(const WaitingRoom& waiting, const NextPart& next) {
  for (const EarlyEvents* table : {&waiting.named, &waiting.unnamed}) {
    for (const auto& [serial, early] : table->by_serial()) {
      stored::EarlyEvent& packed = *next().mutable_early_event();
      Pack(early.event, *packed.mutable_event());
      packed.set_serial(serial);
      packed.set_heard(early.heard);
      packed.set_remembered(early.remembered);
    }
  }
}

void PackFacts(const std::string& name, const Tenant& tenant, const NextPart& next) {
  stored::TenantStart& start = *next().mutable_tenant();
  start.set_name(name);
  PackCounters(*tenant.counters.Read(), start);
  Pack(*tenant.settings.Read(), *start.mutable_settings());
  PackCatalog(*tenant.catalog.Read(), next);
  PackPeople(*tenant.users.Read(), *tenant.histories.Read(), *tenant.exposure.Read(), next);
  PackWaiting(*tenant.waiting.Read(), next);
  for (const auto& [scenario_name, scenario] : tenant.scenarios.List()) {
    PackScenario(scenario_name, *scenario->Read(), next);
  }
}

}  // namespace

void PackTenants(const Tenants& tenants, const NextPart& next) {
  for (const auto& [name, tenant] : tenants.List()) {
    PackFacts(name, *tenant, next);
    PackModel(*tenant->PinModel(), next);
  }
}

std::string DigestFacts(const Tenant& tenant) {
  uint64_t sum = 0;  // A sum, since hash tables give their parts in any order.
  uint64_t scenario = 0;
  stored::Part part;
  std::string bytes;
  const NextPart next = [&]() -> stored::Part& {
    if (part.has_scenario()) scenario = StableHash(part.scenario().name());
    bytes.clear();
    {
      google::protobuf::io::StringOutputStream stream(&bytes);
      google::protobuf::io::CodedOutputStream coded(&stream);
      coded.SetSerializationDeterministic(true);
      part.SerializeToCodedStream(&coded);
    }
    sum += StableHash(bytes, scenario);
    part.Clear();
    return part;
  };
  PackFacts("", tenant, next);
  next();
  return absl::StrCat(absl::Hex(sum, absl::kZeroPad16));
}

absl::Status TenantsBuilder::Add(const stored::Part& part) {
  switch (part.part_case()) {
    case stored::Part::kTenant:
      return StartTenant(part.tenant());
    case stored::Part::kCatalogEntry:
      PutItem(
          *tenant_,
          {Unpack(part.catalog_entry().item()),
           static_cast<Standing>(part.catalog_entry().standing()), part.catalog_entry().written()},
          time_);
      break;
    case stored::Part::kUser:
      AddUser(part.user());
      break;
    case stored::Part::kJoinedSession:
      tenant_->users.Write()->Join(part.joined_session().key(),
                                   UserIndex{part.joined_session().user()});
      break;
    case stored::Part::kTombstone: {
      std::array<char, 16> digest{};
      Fill(part.tombstone().digest(), digest);
      tenant_->users.Write()->tombstones()[digest] = {part.tombstone().time(),
                                                      part.tombstone().lifted()};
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
      return absl::DataLossError("it holds a kind of part that a newer release wrote");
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
                                .born = in.born()};
  *tenant_->settings.Write() = Unpack(in.settings());
  return absl::OkStatus();
}

void TenantsBuilder::AddUser(const stored::UserEntry& in) {
  const auto users = tenant_->users.Write();
  const UserIndex user = users->Intern(in.key());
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
