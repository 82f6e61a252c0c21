#pragma once

#include <functional>

#include "longtail/v1/admin.pb.h"
#include "longtail/v1/catalog.pb.h"
#include "longtail/v1/recommender.pb.h"
#include "server/access/keys.h"
#include "server/runtime/node.h"

// What each call does, whatever carried it. None of them blocks.
//
// A handler that takes `done` and returns OK calls it later, once, on any thread; the request and
// the response live until then. Any other return is the answer.
namespace longtail {

using Done = std::function<void(absl::Status)>;

absl::Status Handle(Node& node, const v1::RecommendRequest& request,
                    v1::RecommendResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::FeedbackRequest& request, v1::FeedbackResponse& response,
                    const Done& done);

absl::Status Handle(Node& node, const v1::UpsertItemsRequest& request,
                    v1::UpsertItemsResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::UpdateItemsRequest& request,
                    v1::UpdateItemsResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::UpdateUsersRequest& request,
                    v1::UpdateUsersResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::GetItemsRequest& request, v1::GetItemsResponse& response);
absl::Status Handle(Node& node, const v1::DeleteItemsRequest& request,
                    v1::DeleteItemsResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::UpsertUsersRequest& request,
                    v1::UpsertUsersResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::GetUsersRequest& request, v1::GetUsersResponse& response);
absl::Status Handle(Node& node, const v1::DeleteUserRequest& request,
                    v1::DeleteUserResponse& response, const Done& done);

absl::Status Handle(Node& node, const v1::GetStatsRequest& request, v1::GetStatsResponse& response,
                    const Done& done);
absl::Status Handle(Node& node, const v1::TrainRequest& request, v1::TrainResponse& response,
                    const Done& done);
absl::Status Handle(Node& node, const v1::UpdateScenarioRequest& request,
                    v1::UpdateScenarioResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::DeleteScenarioRequest& request,
                    v1::DeleteScenarioResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::ExportDecisionsRequest& request,
                    v1::ExportDecisionsResponse& response, const Done& done);

absl::Status Handle(Node& node, const v1::ListItemsRequest& request,
                    v1::ListItemsResponse& response);
absl::Status Handle(Node& node, const v1::ListUsersRequest& request,
                    v1::ListUsersResponse& response);
absl::Status Handle(Node& node, const v1::MergeUsersRequest& request,
                    v1::MergeUsersResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::ExportUserRequest& request,
                    v1::ExportUserResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::GetSettingsRequest& request,
                    v1::GetSettingsResponse& response);
absl::Status Handle(Node& node, const v1::UpdateTenantRequest& request,
                    v1::UpdateTenantResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::InspectItemRequest& request,
                    v1::InspectItemResponse& response);
absl::Status Handle(Node& node, const v1::InspectUserRequest& request,
                    v1::InspectUserResponse& response);
absl::Status Handle(Node& node, const Grant& grant, const v1::ListTenantsRequest& request,
                    v1::ListTenantsResponse& response);
absl::Status Handle(Node& node, const v1::DeleteTenantRequest& request,
                    v1::DeleteTenantResponse& response, const Done& done);
absl::Status Handle(Node& node, const v1::ExportEventsRequest& request,
                    v1::ExportEventsResponse& response);
absl::Status Handle(Node& node, const v1::ExportEmbeddingsRequest& request,
                    v1::ExportEmbeddingsResponse& response);

}  // namespace longtail
