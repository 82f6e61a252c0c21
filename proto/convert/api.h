#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/engine/ledger.h"
#include "core/engine/query.h"
#include "core/engine/records.h"
#include "longtail/v1/admin.pb.h"
#include "longtail/v1/catalog.pb.h"
#include "longtail/v1/recommender.pb.h"

// The API's messages, to and from the core's structs. Each Read fills in defaults and validates.
namespace longtail {

absl::StatusOr<std::string> ReadTenant(const std::string& name);
absl::StatusOr<Query> Read(const v1::RecommendRequest& request);
absl::StatusOr<Event> Read(const v1::Event& message, Micros now);
absl::StatusOr<Item> Read(const v1::Item& message);
absl::StatusOr<User> Read(const v1::User& message);
absl::StatusOr<ScenarioUpdate> Read(const v1::UpdateScenarioRequest& request);

void Write(const Query& query, v1::RecommendRequest& request);
void Write(const Decision& decision, v1::RecommendResponse& response);
void Write(const Event& event, v1::Event& message);
void Write(const Item& item, v1::Item& message);
void Write(const User& user, v1::User& message);
void Write(const ScenarioSettings& settings, v1::ScenarioSettings& message);
void Write(const KeptDecision& kept, const Catalog& catalog, v1::Decision& message);

}  // namespace longtail
