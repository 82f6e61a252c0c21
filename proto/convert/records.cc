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
  out.set_variant(decision.variant);
  out.set_cluster(decision.cluster);
  out.set_counts_on_impression(decision.counts_on_impression);
  out.set_tenant_born(decision.tenant_born);
  PackAll(decision.candidates, out.mutable_candidates());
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
                    .served_reward = in.served_reward(),
                    .variant = in.variant(),
                    .cluster = in.cluster(),
                    .counts_on_impression = in.counts_on_impression(),
                    .tenant_born = in.tenant_born(),
                    .candidates = UnpackAll(in.candidates())};
  for (const uint32_t item : in.shortlist()) decision.shortlist.push_back(ItemIndex{item});
  return decision;
}

void PackWithoutList(const Round& round, stored::Round& out) {
  out.set_serial(round.serial);
  out.set_time(round.time);
  out.mutable_x()->Assign(round.x.begin(), round.x.end());
  out.set_context_effect(round.context_effect);
  out.set_first_position(round.first_position);
  out.set_held(round.held);
}

struct ChangePacker {
  void operator()(const EventBatch& batch) const {
    PackAll(batch.events, out->mutable_event_batch()->mutable_events());
  }
  void operator()(const Decision& decision) const { Pack(decision, *out->mutable_decision()); }
  void operator()(const ItemUpserts& upserts) const {
    PackAll(upserts.items, out->mutable_item_upserts()->mutable_items());
  }
  void operator()(const ItemUpdates& updates) const {
    PackAll(updates.items, out->mutable_item_updates()->mutable_items());
  }
  void operator()(const UserUpdates& updates) const {
    PackAll(updates.users, out->mutable_user_updates()->mutable_users());
  }
  void operator()(const ScenarioDeletion& deletion) const {
    out->mutable_scenario_deletion()->set_scenario(deletion.scenario);
  }
  void operator()(const ItemDeletions& deletions) const {
    out->mutable_item_deletions()->mutable_item_ids()->Assign(deletions.item_ids.begin(),
                                                              deletions.item_ids.end());
    if (deletions.written_before) {
      out->mutable_item_deletions()->set_written_before(*deletions.written_before);
    }
  }
  void operator()(const UserUpserts& upserts) const {
    PackAll(upserts.users, out->mutable_user_upserts()->mutable_users());
  }
  void operator()(const UserDeletion& deletion) const {
    out->mutable_user_deletion()->set_user_id(deletion.visitor.user_id);
    out->mutable_user_deletion()->set_session_id(deletion.visitor.session_id);
  }
  void operator()(const UserMerge& merge) const {
    out->mutable_user_merge()->set_from_user_id(merge.from_user_id);
    out->mutable_user_merge()->set_into_user_id(merge.into_user_id);
  }
  void operator()(const TenantUpdate& update) const {
    out->mutable_tenant_update()->set_sets_goal(update.sets_goal);
    longtail::Pack(update.settings, *out->mutable_tenant_update()->mutable_settings());
  }
  void operator()(const TenantDeletion& /*deletion*/) const { out->mutable_tenant_deletion(); }
  void operator()(const Sweep& sweep) const {
    stored::Sweep& packed = *out->mutable_sweep();
    packed.set_kept(sweep.kept);
    packed.set_item_days(sweep.item_days);
    packed.set_session_days(sweep.session_days);
    packed.set_tombstone_days(sweep.tombstone_days);
  }
  void operator()(const ScenarioUpdate& update) const {
    out->mutable_scenario_update()->set_scenario(update.scenario);
    out->mutable_scenario_update()->set_reset(update.reset);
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
    case stored::Record::kItemUpdates:
      return ItemUpdates{UnpackAll(in.item_updates().items())};
    case stored::Record::kUserUpdates:
      return UserUpdates{UnpackAll(in.user_updates().users())};
    case stored::Record::kScenarioDeletion:
      return ScenarioDeletion{in.scenario_deletion().scenario()};
    case stored::Record::kItemDeletions: {
      const stored::ItemDeletions& deletions = in.item_deletions();
      return ItemDeletions{{deletions.item_ids().begin(), deletions.item_ids().end()},
                           deletions.has_written_before()
                               ? std::optional(deletions.written_before())
                               : std::nullopt};
    }
    case stored::Record::kUserUpserts:
      return UserUpserts{UnpackAll(in.user_upserts().users())};
    case stored::Record::kUserDeletion:
      return UserDeletion{{in.user_deletion().user_id(), in.user_deletion().session_id()}};
    case stored::Record::kUserMerge:
      return UserMerge{in.user_merge().from_user_id(), in.user_merge().into_user_id()};
    case stored::Record::kTenantUpdate:
      return TenantUpdate{longtail::Unpack(in.tenant_update().settings()),
                          in.tenant_update().sets_goal()};
    case stored::Record::kTenantDeletion:
      return TenantDeletion{};
    case stored::Record::kSweep:
      return Sweep{in.sweep().kept(), in.sweep().item_days(), in.sweep().session_days(),
                   in.sweep().tombstone_days()};
    case stored::Record::kScenarioUpdate:
      return ScenarioUpdate{in.scenario_update().scenario(),
                            longtail::Unpack(in.scenario_update().settings()),
                            in.scenario_update().reset()};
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
  if (!event.custom_behavior.empty()) out.set_custom_behavior(event.custom_behavior);
}

Event Unpack(const stored::Event& in) {
  Event event{.id = in.id(),
              .visitor = {in.user_id(), in.session_id()},
              .item_id = in.item_id(),
              .value = in.value(),
              .recommendation_id = in.recommendation_id(),
              .custom_behavior = in.custom_behavior()};
  if (in.has_behavior()) event.behavior = static_cast<Behavior>(in.behavior());
  if (in.has_time()) event.time = in.time();
  if (in.has_reward()) event.reward = in.reward();
  return event;
}

void Pack(const Slot& slot, stored::Slot& out) {
  out.set_item_id(slot.item_id);
  out.set_score(slot.score);
  out.set_propensity(slot.propensity);
  Pack(slot.showing, *out.mutable_showing());
}

Slot Unpack(const stored::Slot& in) {
  return {in.item_id(), in.score(), in.propensity(), Unpack(in.showing())};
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

void Pack(const Showing& showing, stored::Showing& out) {
  out.set_item(Raw(showing.item));
  out.set_log_share(showing.log_share);
  out.set_expected(showing.expected);
  out.set_factor(showing.factor);
  out.set_trait_factor(showing.trait_factor);
  out.mutable_traits()->Assign(showing.traits.begin(), showing.traits.end());
  out.set_personal(showing.personal);
}

Showing Unpack(const stored::Showing& in) {
  return {ItemIndex{in.item()}, in.log_share(),    in.expected(),
          in.factor(),          in.trait_factor(), {in.traits().begin(), in.traits().end()},
          in.personal()};
}

void Pack(const Round& round, stored::Round& out) {
  PackWithoutList(round, out);
  PackAll(round.list, out.mutable_list());
}

Round Unpack(const stored::Round& in) {
  return {in.serial(),
          in.time(),
          {in.x().begin(), in.x().end()},
          in.context_effect(),
          UnpackAll(in.list()),
          in.first_position(),
          in.held()};
}

void Pack(const KeptDecision& kept, stored::KeptDecision& out) {
  Pack(kept.decision, *out.mutable_decision());
  PackWithoutList(kept.round, *out.mutable_round());
  out.set_teaches(kept.teaches);
  out.set_served(kept.served);
  for (const KeptDecision::Credit& credit : kept.credits) {
    stored::KeptDecision::Credit& packed = *out.add_credits();
    packed.set_position(credit.position);
    if (credit.total) packed.set_total(*credit.total);
    packed.set_serial(credit.serial);
    packed.set_reached(credit.reached);
    packed.set_held(credit.held);
  }
}

KeptDecision Unpack(const stored::KeptDecision& in) {
  KeptDecision kept{
      .decision = Unpack(in.decision()), .round = Unpack(in.round()), .teaches = in.teaches()};
  kept.served = in.has_served() ? in.served() : kept.round.time;
  for (const auto& credit : in.credits()) {
    std::optional<float> total;
    if (credit.has_total()) total = credit.total();
    if (!in.has_served()) {
      total = kept.EarningsBefore(credit.position(), UINT64_MAX).total;
      if (credit.reward() > total.value_or(0)) total = credit.reward();
    }
    kept.credits.push_back(
        {credit.position(), total, credit.serial(), credit.reached(), credit.held()});
  }
  for (const Slot& slot : kept.decision.slots) kept.round.list.push_back(slot.showing);
  return kept;
}

void Pack(const Record& record, stored::Record& out) {
  out.set_tenant(record.tenant);
  out.set_time(record.time);
  out.set_ahead(record.ahead);
  std::visit(ChangePacker{&out}, record.change);
}

absl::StatusOr<Record> Unpack(const stored::Record& in) {
  std::optional<Change> change = UnpackChange(in);
  if (!change)
    return absl::FailedPreconditionError("it holds a kind of change that a newer release wrote");
  return Record{in.tenant(), *std::move(change), in.time(), std::nullopt, in.ahead()};
}

}  // namespace longtail
