#include "proto/convert/api.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <limits>

#include "core/base/names.h"
#include "core/engine/validation.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

using google::protobuf::util::TimeUtil;

std::string OrDefault(const std::string& name) {
  return name.empty() ? std::string(kDefaultName) : name;
}

absl::StatusOr<std::optional<Policy>> ReadPolicy(const std::string& name) {
  if (name.empty()) return std::nullopt;
  return ParseName<Policy>("policy", name, kPolicyNames);
}

}  // namespace

absl::StatusOr<std::string> ReadTenant(const std::string& name) {
  std::string tenant = OrDefault(name);
  RETURN_IF_ERROR(CheckName("tenant", tenant));
  return tenant;
}

absl::StatusOr<Query> Read(const v1::RecommendRequest& request) {
  Query query{
      .visitor = {request.user_id(), request.session_id()},
      .scenario = OrDefault(request.scenario()),
      .candidate_ids = {request.candidate_ids().begin(), request.candidate_ids().end()},
      .candidate_scores = {request.candidate_scores().begin(), request.candidate_scores().end()},
      .exclude_ids = {request.exclude_ids().begin(), request.exclude_ids().end()},
      .dry_run = request.dry_run(),
      .recommendation_id = request.recommendation_id()};
  if (request.count() != 0) query.count = static_cast<size_t>(request.count());
  if (request.has_allow_repeats()) query.allow_repeats = request.allow_repeats();
  ASSIGN_OR_RETURN(query.context, ReadAttributes("context", request.context()));
  ASSIGN_OR_RETURN(query.policy, ReadPolicy(request.policy()));

  RETURN_IF_ERROR(Check(query));
  return query;
}

absl::StatusOr<Event> Read(const v1::Event& message, Micros now) {
  Event event{.id = message.event_id(),
              .visitor = {message.user_id(), message.session_id()},
              .item_id = message.item_id(),
              .value = message.value(),
              .recommendation_id = message.recommendation_id()};
  if (!message.behavior().empty()) {
    ASSIGN_OR_RETURN(event.behavior,
                     ParseName<Behavior>("behavior", message.behavior(), kBehaviorNames));
  }
  if (message.has_time()) {
    ASSIGN_OR_RETURN(event.time, ReadTime("time", message.time()));
  }
  if (message.has_reward()) event.reward = message.reward();
  RETURN_IF_ERROR(Check(event, now));
  return event;
}

absl::StatusOr<Item> Read(const v1::Item& message) {
  Item item{.id = message.item_id(), .hidden = message.hidden()};
  ASSIGN_OR_RETURN(item.attributes, ReadAttributes("attributes", message.attributes()));
  if (message.has_available_from()) {
    ASSIGN_OR_RETURN(item.available_from, ReadTime("available_from", message.available_from()));
  }
  if (message.has_available_until()) {
    ASSIGN_OR_RETURN(item.available_until, ReadTime("available_until", message.available_until()));
  }
  RETURN_IF_ERROR(Check(item));
  return item;
}

absl::StatusOr<User> Read(const v1::User& message) {
  User user{.id = message.user_id()};
  ASSIGN_OR_RETURN(user.attributes, ReadAttributes("attributes", message.attributes()));
  RETURN_IF_ERROR(Check(user));
  return user;
}

absl::StatusOr<ScenarioUpdate> Read(const v1::UpdateScenarioRequest& request) {
  const v1::ScenarioSettings& message = request.settings();
  ScenarioUpdate update{.scenario = OrDefault(request.scenario())};
  RETURN_IF_ERROR(CheckName("scenario", update.scenario));
  ASSIGN_OR_RETURN(update.settings.policy, ReadPolicy(message.policy()));
  if (message.has_budget()) update.settings.budget = message.budget();
  if (message.has_attribution_window()) {
    // Held to what cannot overflow; Check refuses far less than that.
    const int64_t seconds =
        std::clamp<int64_t>(message.attribution_window().seconds(), -1, INT32_MAX);
    update.settings.attribution_window =
        (seconds * kSecond) + (message.attribution_window().nanos() / 1000);
  }
  RETURN_IF_ERROR(Check(update.settings));
  return update;
}

void Write(const Query& query, v1::RecommendRequest& request) {
  request.set_user_id(query.visitor.user_id);
  request.set_session_id(query.visitor.session_id);
  request.set_count(static_cast<int32_t>(query.count));
  request.set_scenario(query.scenario);
  request.set_dry_run(query.dry_run);
  request.set_recommendation_id(query.recommendation_id);
  WriteAttributes(query.context, *request.mutable_context());
  request.mutable_candidate_ids()->Assign(query.candidate_ids.begin(), query.candidate_ids.end());
  request.mutable_candidate_scores()->Assign(query.candidate_scores.begin(),
                                             query.candidate_scores.end());
  request.mutable_exclude_ids()->Assign(query.exclude_ids.begin(), query.exclude_ids.end());
  if (query.allow_repeats) request.set_allow_repeats(*query.allow_repeats);
  if (query.policy) request.set_policy(std::string(Name(*query.policy)));
}

void Write(const Decision& decision, v1::RecommendResponse& response) {
  response.set_recommendation_id(decision.id);
  for (const Slot& slot : decision.slots) {
    v1::RecommendedItem& item = *response.add_items();
    item.set_item_id(slot.item_id);
    item.set_score(slot.score);
    item.set_propensity(slot.propensity);
  }
}

void Write(const Event& event, v1::Event& message) {
  message.set_event_id(event.id);
  message.set_user_id(event.visitor.user_id);
  message.set_session_id(event.visitor.session_id);
  message.set_item_id(event.item_id);
  if (event.behavior) message.set_behavior(std::string(Name(*event.behavior)));
  if (event.time) WriteTime(*event.time, *message.mutable_time());
  message.set_value(event.value);
  message.set_recommendation_id(event.recommendation_id);
  if (event.reward) message.set_reward(*event.reward);
}

void Write(const Item& item, v1::Item& message) {
  message.set_item_id(item.id);
  WriteAttributes(item.attributes, *message.mutable_attributes());
  message.set_hidden(item.hidden);
  if (item.available_from) WriteTime(*item.available_from, *message.mutable_available_from());
  if (item.available_until) WriteTime(*item.available_until, *message.mutable_available_until());
}

void Write(const User& user, v1::User& message) {
  message.set_user_id(user.id);
  WriteAttributes(user.attributes, *message.mutable_attributes());
}

void Write(const ScenarioSettings& settings, v1::ScenarioSettings& message) {
  if (settings.policy) message.set_policy(std::string(Name(*settings.policy)));
  if (settings.budget) message.set_budget(*settings.budget);
  if (settings.attribution_window) {
    *message.mutable_attribution_window() =
        TimeUtil::MicrosecondsToDuration(*settings.attribution_window);
  }
}

void Write(const KeptDecision& kept, const Catalog& catalog, v1::Decision& message) {
  const Decision& decision = kept.decision;
  message.set_recommendation_id(decision.id);
  WriteTime(kept.round.time, *message.mutable_time());
  message.set_user_id(decision.visitor.user_id);
  message.set_session_id(decision.visitor.session_id);
  message.set_scenario(decision.scenario);
  message.set_policy(std::string(Name(decision.policy)));
  WriteAttributes(decision.context, *message.mutable_context());
  for (size_t position = 0; position < decision.slots.size(); ++position) {
    v1::Decision::Slot& slot = *message.add_items();
    slot.set_item_id(decision.slots[position].item_id);
    slot.set_score(decision.slots[position].score);
    slot.set_propensity(decision.slots[position].propensity);
    slot.set_reward(kept.RewardBefore(position, std::numeric_limits<uint64_t>::max()));
  }
  for (const ItemIndex item : decision.shortlist) message.add_shortlist(catalog[item].item.id);
}

}  // namespace longtail
