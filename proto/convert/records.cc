#include "proto/convert/records.h"

#include <variant>

namespace longtail {
namespace {

void Pack(const Decision& decision, stored::Decision& out) {
  out.set_id(decision.id);
  out.set_user_id(decision.visitor.user_id);
  out.set_session_id(decision.visitor.session_id);
  out.set_scenario(decision.scenario);
  out.set_policy(static_cast<uint32_t>(decision.policy));
  PackAll(decision.context, out.mutable_context());
  PackAll(decision.slots, out.mutable_slots());
  for (const ItemIndex item : decision.shortlist) out.add_shortlist(Raw(item));
  out.mutable_new_item_ids()->Assign(decision.new_item_ids.begin(), decision.new_item_ids.end());
  out.set_context_effect(decision.context_effect);
  out.set_greedy_reward(decision.greedy_reward);
  out.set_served_reward(decision.served_reward);
}

Decision Unpack(const stored::Decision& in) {
  Decision decision{.id = in.id(),
                    .visitor = {in.user_id(), in.session_id()},
                    .scenario = in.scenario(),
                    .policy = static_cast<Policy>(in.policy()),
                    .context = UnpackAll(in.context()),
                    .slots = UnpackAll(in.slots()),
                    .new_item_ids = {in.new_item_ids().begin(), in.new_item_ids().end()},
                    .context_effect = in.context_effect(),
                    .greedy_reward = in.greedy_reward(),
                    .served_reward = in.served_reward()};
  for (const uint32_t item : in.shortlist()) decision.shortlist.push_back(ItemIndex{item});
  return decision;
}

struct ChangePacker {
  void operator()(const EventBatch& batch) const {
    PackAll(batch.events, out->mutable_event_batch()->mutable_events());
  }
  void operator()(const Decision& decision) const { Pack(decision, *out->mutable_decision()); }
  void operator()(const ItemUpserts& upserts) const {
    PackAll(upserts.items, out->mutable_item_upserts()->mutable_items());
  }
  void operator()(const ItemDeletions& deletions) const {
    out->mutable_item_deletions()->mutable_item_ids()->Assign(deletions.item_ids.begin(),
                                                              deletions.item_ids.end());
  }
  void operator()(const UserUpserts& upserts) const {
    PackAll(upserts.users, out->mutable_user_upserts()->mutable_users());
  }
  void operator()(const UserDeletion& deletion) const {
    out->mutable_user_deletion()->set_user_id(deletion.user_id);
  }
  void operator()(const ScenarioUpdate& update) const {
    out->mutable_scenario_update()->set_scenario(update.scenario);
    Pack(update.settings, *out->mutable_scenario_update()->mutable_settings());
  }

  stored::Record* out;
};

std::optional<Change> UnpackChange(const stored::Record& in) {
  switch (in.change_case()) {
    case stored::Record::kEventBatch:
      return EventBatch{UnpackAll(in.event_batch().events())};
    case stored::Record::kDecision:
      return Unpack(in.decision());
    case stored::Record::kItemUpserts:
      return ItemUpserts{UnpackAll(in.item_upserts().items())};
    case stored::Record::kItemDeletions:
      return ItemDeletions{
          {in.item_deletions().item_ids().begin(), in.item_deletions().item_ids().end()}};
    case stored::Record::kUserUpserts:
      return UserUpserts{UnpackAll(in.user_upserts().users())};
    case stored::Record::kUserDeletion:
      return UserDeletion{in.user_deletion().user_id()};
    case stored::Record::kScenarioUpdate:
      return ScenarioUpdate{in.scenario_update().scenario(),
                            longtail::Unpack(in.scenario_update().settings())};
    case stored::Record::CHANGE_NOT_SET:
      break;
  }
  return std::nullopt;
}

}  // namespace

void Pack(const Attribute& attribute, stored::Attribute& out) {
  out.set_name(attribute.name);
  if (const auto* number = std::get_if<double>(&attribute.value)) out.set_number(*number);
  if (const auto* flag = std::get_if<bool>(&attribute.value)) out.set_flag(*flag);
  if (const auto* text = std::get_if<std::string>(&attribute.value)) out.set_text(*text);
  out.set_in_list(attribute.in_list);
}

Attribute Unpack(const stored::Attribute& in) {
  Attribute attribute{in.name(), in.number(), in.in_list()};
  if (in.has_flag()) attribute.value = in.flag();
  if (in.has_text()) attribute.value = in.text();
  return attribute;
}

void Pack(const Event& event, stored::Event& out) {
  out.set_id(event.id);
  out.set_user_id(event.visitor.user_id);
  out.set_session_id(event.visitor.session_id);
  out.set_item_id(event.item_id);
  if (event.behavior) out.set_behavior(Raw(*event.behavior));
  if (event.time) out.set_time(*event.time);
  out.set_value(event.value);
  out.set_recommendation_id(event.recommendation_id);
  if (event.reward) out.set_reward(*event.reward);
}

Event Unpack(const stored::Event& in) {
  Event event{.id = in.id(),
              .visitor = {in.user_id(), in.session_id()},
              .item_id = in.item_id(),
              .value = in.value(),
              .recommendation_id = in.recommendation_id()};
  if (in.has_behavior()) event.behavior = static_cast<Behavior>(in.behavior());
  if (in.has_time()) event.time = in.time();
  if (in.has_reward()) event.reward = in.reward();
  return event;
}

void Pack(const Slot& slot, stored::Slot& out) {
  out.set_item_id(slot.item_id);
  out.set_score(slot.score);
  out.set_propensity(slot.propensity);
  out.set_log_share(slot.log_share);
  out.set_expected(slot.expected);
  out.set_factor(slot.factor);
}

Slot Unpack(const stored::Slot& in) {
  return {in.item_id(), in.score(), in.propensity(), in.log_share(), in.expected(), in.factor()};
}

void Pack(const Item& item, stored::Item& out) {
  out.set_id(item.id);
  PackAll(item.attributes, out.mutable_attributes());
  out.set_hidden(item.hidden);
  if (item.available_from) out.set_available_from(*item.available_from);
  if (item.available_until) out.set_available_until(*item.available_until);
}

Item Unpack(const stored::Item& in) {
  Item item{.id = in.id(), .attributes = UnpackAll(in.attributes()), .hidden = in.hidden()};
  if (in.has_available_from()) item.available_from = in.available_from();
  if (in.has_available_until()) item.available_until = in.available_until();
  return item;
}

void Pack(const User& user, stored::User& out) {
  out.set_id(user.id);
  PackAll(user.attributes, out.mutable_attributes());
}

User Unpack(const stored::User& in) { return {in.id(), UnpackAll(in.attributes())}; }

void Pack(const ScenarioSettings& settings, stored::ScenarioSettings& out) {
  if (settings.policy) out.set_policy(static_cast<uint32_t>(*settings.policy));
  if (settings.budget) out.set_budget(*settings.budget);
  if (settings.attribution_window) out.set_attribution_window(*settings.attribution_window);
}

ScenarioSettings Unpack(const stored::ScenarioSettings& in) {
  ScenarioSettings settings;
  if (in.has_policy()) settings.policy = static_cast<Policy>(in.policy());
  if (in.has_budget()) settings.budget = in.budget();
  if (in.has_attribution_window()) settings.attribution_window = in.attribution_window();
  return settings;
}

void Pack(const Round& round, stored::Round& out) {
  out.set_serial(round.serial);
  out.set_time(round.time);
  out.mutable_x()->Assign(round.x.begin(), round.x.end());
  out.set_context_effect(round.context_effect);
  for (const Showing& showing : round.list) {
    out.add_items(Raw(showing.item));
    out.add_log_shares(showing.log_share);
    out.add_expected(showing.expected);
    out.add_factors(showing.factor);
  }
  out.set_held(round.held);
}

Round Unpack(const stored::Round& in) {
  Round round{.serial = in.serial(),
              .time = in.time(),
              .x = {in.x().begin(), in.x().end()},
              .context_effect = in.context_effect(),
              .held = in.held()};
  for (int i = 0; i < in.items_size(); ++i)
    round.list.push_back({ItemIndex{in.items(i)}, in.log_shares(i), in.expected(i), in.factors(i)});
  return round;
}

void Pack(const KeptDecision& kept, stored::KeptDecision& out) {
  Pack(kept.decision, *out.mutable_decision());
  Pack(kept.round, *out.mutable_round());
  out.set_teaches(kept.teaches);
  for (const KeptDecision::Credit& credit : kept.credits) {
    stored::KeptDecision::Credit& packed = *out.add_credits();
    packed.set_position(credit.position);
    packed.set_reward(credit.reward);
    packed.set_serial(credit.serial);
  }
}

KeptDecision Unpack(const stored::KeptDecision& in) {
  KeptDecision kept{
      .decision = Unpack(in.decision()), .round = Unpack(in.round()), .teaches = in.teaches()};
  for (const auto& credit : in.credits())
    kept.credits.push_back({credit.position(), credit.reward(), credit.serial()});
  return kept;
}

void Pack(const Record& record, stored::Record& out) {
  out.set_tenant(record.tenant);
  out.set_time(record.time);
  std::visit(ChangePacker{&out}, record.change);
}

absl::StatusOr<Record> Unpack(const stored::Record& in) {
  std::optional<Change> change = UnpackChange(in);
  if (!change) return absl::DataLossError("it holds a kind of change that a newer release wrote");
  return Record{in.tenant(), *std::move(change), in.time()};
}

}  // namespace longtail
