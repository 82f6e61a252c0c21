#include "proto/convert/api.h"

#include <charconv>

#include "core/engine/validation.h"
#include "proto/convert/values.h"

namespace longtail {

absl::StatusOr<std::string> ReadTenant(const std::string& name) {
  std::string tenant = OrDefault(name);
  RETURN_IF_ERROR(CheckName("tenant", tenant));
  return tenant;
}

absl::StatusOr<Event> Read(const v1::Event& message, const TenantSettings& tenant, Micros now) {
  Event event{.id = message.event_id(),
              .visitor = {message.user_id(), message.session_id()},
              .item_id = message.item_id(),
              .value = message.value(),
              .recommendation_id = message.recommendation_id()};
  if (!message.behavior().empty()) RETURN_IF_ERROR(NameBehavior(message.behavior(), tenant, event));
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

absl::StatusOr<ItemUpdate> Read(const v1::ItemUpdate& message) {
  ItemUpdate update{.id = message.item_id()};
  ASSIGN_OR_RETURN(update.attributes,
                   ReadAttributeChanges(message.attributes(), message.replace()));
  if (message.has_hidden()) update.hidden = message.hidden();
  if (message.clear_available_from()) update.available_from.emplace();
  if (message.clear_available_until()) update.available_until.emplace();
  if (message.has_available_from()) {
    ASSIGN_OR_RETURN(update.available_from, ReadTime("available_from", message.available_from()));
  }
  if (message.has_available_until()) {
    ASSIGN_OR_RETURN(update.available_until,
                     ReadTime("available_until", message.available_until()));
  }
  RETURN_IF_ERROR(Check(update.Applied({})));
  return update;
}

absl::StatusOr<UserUpdate> Read(const v1::UserUpdate& message) {
  UserUpdate update{.id = message.user_id()};
  ASSIGN_OR_RETURN(update.attributes,
                   ReadAttributeChanges(message.attributes(), message.replace()));
  RETURN_IF_ERROR(Check(User{update.id, update.attributes.set}));
  return update;
}

void Write(const Visitor& visitor, const Action& action, const Catalog& catalog,
           v1::Event& message) {
  // The shortest decimal that gives the float back, so that 2.55 does not come out as 2.5499999523.
  std::array<char, 32> digits{};
  double value = 0;
  std::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), action.value).ptr,
                  value);
  Write(Event{.visitor = visitor,
              .item_id = catalog[action.item].item.id,
              .behavior = Behavior{action.behavior},
              .time = Micros{action.time},
              .value = value},
        message);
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

}  // namespace longtail
