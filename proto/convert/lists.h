#pragma once

#include "absl/status/statusor.h"
#include "core/engine/ledger.h"
#include "core/engine/query.h"
#include "longtail/v1/recommender.pb.h"

// Requests for lists, and the lists that answer them.
namespace longtail {

// Fills in defaults, and validates.
absl::StatusOr<Query> Read(const v1::RecommendRequest& request);

// Only the fields that simulations use.
void Write(const Query& query, v1::RecommendRequest& request);

void Write(const Query& query, const Decision& decision, v1::RecommendResponse& response);
void Write(const KeptDecision& kept, const Catalog& catalog, v1::Decision& message);

}  // namespace longtail
