#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "core/engine/query.h"
#include "core/engine/records.h"

// Checks of callers' input against core/base/limits.h. Each failure is INVALID_ARGUMENT, and names
// the field. Nothing reaches the log without passing them.
namespace longtail {

absl::Status CheckId(std::string_view field, std::string_view id);  // Required.
absl::Status CheckOptionalId(std::string_view field, std::string_view id);
absl::Status CheckIds(std::string_view field, const std::vector<std::string>& ids, size_t most);
absl::Status CheckName(std::string_view field, std::string_view name);
absl::Status CheckSize(std::string_view field, size_t size, size_t most);

absl::Status Check(const Query& query);
absl::Status Check(const Event& event, Micros now);
absl::Status Check(const Item& item);
absl::Status Check(const User& user);
absl::Status Check(const ScenarioSettings& settings, const TenantSettings& tenant);
absl::Status Check(const TenantSettings& settings);

// Sets an event's behaviour from its name, which is a built-in one or one of the tenant's.
absl::Status NameBehavior(std::string_view name, const TenantSettings& tenant, Event& event);

}  // namespace longtail
