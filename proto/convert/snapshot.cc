#include "proto/convert/snapshot.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <utility>

#include "core/base/hash.h"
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

void PackCounters(const Counters& counters, stored::TenantStart& out) {
  out.set_serial(counters.serial);
  out.set_events(counters.events);
  out.set_actions(counters.actions);
  out.set_unmatched_rewards(counters.unmatched_rewards);
  out.set_last_decision(counters.last_decision);
  out.set_born(counters.born);
  out.set_ahead(counters.ahead);
}

void PackCatalog(const Catalog& catalog, const Idleness& idleness, const NextPart& next) {
  for (uint32_t item = 0; item < catalog.size(); ++item) {
    stored::CatalogEntry& entry = *next().mutable_catalog_entry();
    Pack(catalog[ItemIndex{item}].item, *entry.mutable_item());
    entry.set_standing(static_cast<uint32_t>(catalog[ItemIndex{item}].standing));
    entry.set_written(catalog[ItemIndex{item}].written);
    entry.set_upserted(catalog[ItemIndex{item}].upserted);
    entry.set_new_until(catalog[ItemIndex{item}].new_until);
    entry.set_idle_days(idleness.Of(ItemIndex{item}));
  }
}

void PackPeople(const Users& users, const Histories& histories, const Exposure& exposure,
                const Idleness& idleness, const NextPart& next) {
  for (uint32_t index = 0; index < users.size(); ++index) {
    const UserIndex user{index};
    stored::UserEntry& entry = *next().mutable_user();
    entry.set_key(users.Key(user));
    entry.set_crowd(users.IsMarkedCrowd(user));
    entry.set_idle_days(idleness.Of(entry.key()));
    PackAll(users.AttributesOf(user), entry.mutable_attributes());
    PackActions(histories.Of(user), *entry.mutable_history());
  }
  for (const auto& [key, user] : users.joined()) {
    stored::JoinedSession& session = *next().mutable_joined_session();
    session.set_key(key);
    session.set_user(Raw(user));
    session.set_idle_days(idleness.Of(key));
  }
  for (const auto& [digest, tombstone] : users.tombstones()) {
    stored::Tombstone& packed = *next().mutable_tombstone();
    packed.set_digest(digest.data(), digest.size());
    packed.set_time(tombstone.time);
    packed.set_lifted(tombstone.lifted);
    packed.set_ahead(tombstone.ahead);
  }
  stored::Crowd& crowd = *next().mutable_crowd();
  PackActions(histories.anonymous(), *crowd.mutable_anonymous());
  const Timeline& timeline = histories.timeline();
  crowd.mutable_active_days()->Assign(timeline.days().begin(), timeline.days().end());
  crowd.set_latest_action(timeline.latest());
  for (const ItemIndex item : exposure.showings()) crowd.add_showings(Raw(item));
}

template <typename Index>
void PackVacancies(const IdTable<Index>& ids, const NextPart& next) {
  for (uint32_t sweeps = 1; sweeps <= IdTable<Index>::kRested; ++sweeps) {
    for (const Index index : ids.Vacant(sweeps)) {
      stored::Vacancy& vacancy = *next().mutable_vacancy();
      vacancy.set_of_user(std::is_same_v<Index, UserIndex>);
      vacancy.set_index(Raw(index));
      vacancy.set_sweeps(sweeps);
    }
  }
}

void PackSwept(const Catalog& catalog, const Users& users, Micros time, const NextPart& next) {
  stored::Swept& swept = *next().mutable_swept();
  swept.set_time(time);
  for (const ItemIndex item : *catalog.arrivals()) swept.add_arrivals(Raw(item));
  PackVacancies(catalog.ids(), next);
  PackVacancies(users.ids(), next);
  for (const auto& [hash, tombstone] : catalog.tombstones()) {
    stored::ItemTombstone& packed = *next().mutable_item_tombstone();
    packed.set_hash(hash);
    packed.set_time(tombstone.time);
  }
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
  const auto idleness = tenant.idleness.Read();
  PackCatalog(*tenant.catalog.Read(), *idleness, next);
  PackPeople(*tenant.users.Read(), *tenant.histories.Read(), *tenant.exposure.Read(), *idleness,
             next);
  if (idleness->swept != 0) {
    PackSwept(*tenant.catalog.Read(), *tenant.users.Read(), idleness->swept, next);
  }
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

}  // namespace longtail
