#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/engine/records.h"
#include "longtail/v1/catalog.pb.h"
#include "longtail/v1/recommender.pb.h"

// The API's events, items and users, to and from the core's. Each Read fills in defaults and
// validates.
namespace longtail {

absl::StatusOr<std::string> ReadTenant(const std::string& name);
absl::StatusOr<Event> Read(const v1::Event& message, const TenantSettings& tenant, Micros now);
absl::StatusOr<Item> Read(const v1::Item& message);
absl::StatusOr<User> Read(const v1::User& message);
absl::StatusOr<ItemUpdate> Read(const v1::ItemUpdate& message);
absl::StatusOr<UserUpdate> Read(const v1::UserUpdate& message);

void Write(const Event& event, v1::Event& message);
void Write(const Visitor& visitor, const Action& action, const Catalog& catalog,
           v1::Event& message);
void Write(const Item& item, v1::Item& message);
void Write(const User& user, v1::User& message);

}  // namespace longtail
