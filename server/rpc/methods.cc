#include "server/rpc/methods.h"

#include <array>

#include "proto/convert/api.h"
#include "server/rpc/handlers.h"

namespace longtail {
namespace {

template <typename Request>
absl::Status CheckTenant(const Grant& grant, const Request& request) {
  if (grant.tenants.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string tenant, ReadTenant(request.tenant()));
  return grant.CheckTenant(tenant);
}

// A handler either has the grant to look at, or a request whose tenant has passed it.
template <typename Request, typename Response>
void Dispatch(Node& node, const Grant& grant, const Method::Message& any_request,
              Method::Message& any_response, const Done& done) {
  const auto& request = static_cast<const Request&>(any_request);
  auto& response = static_cast<Response&>(any_response);
  if constexpr (requires { Handle(node, grant, request, response); }) {
    done(Handle(node, grant, request, response));
  } else if (const absl::Status allowed = CheckTenant(grant, request); !allowed.ok()) {
    done(allowed);
  } else if constexpr (requires { Handle(node, request, response); }) {
    done(Handle(node, request, response));
  } else if (const absl::Status status = Handle(node, request, response, done); !status.ok()) {
    done(status);
  }
}

// Each file has one service, and each of its methods takes <Method>Request.
template <typename Request, typename Response>
Method Describe(Scope scope = Scope::kAdmin) {
  const std::string& name = Request::descriptor()->name();
  return {Request::descriptor()->file()->service(0)->FindMethodByName(
              name.substr(0, name.rfind("Request"))),
          &Request::default_instance(), &Response::default_instance(), scope,
          &Dispatch<Request, Response>};
}

}  // namespace

std::span<const Method> Methods() {
  static const std::array kMethods = {
      Describe<v1::RecommendRequest, v1::RecommendResponse>(Scope::kRecommend),
      Describe<v1::FeedbackRequest, v1::FeedbackResponse>(Scope::kFeedback),
      Describe<v1::UpsertItemsRequest, v1::UpsertItemsResponse>(),
      Describe<v1::UpdateItemsRequest, v1::UpdateItemsResponse>(),
      Describe<v1::GetItemsRequest, v1::GetItemsResponse>(),
      Describe<v1::ListItemsRequest, v1::ListItemsResponse>(),
      Describe<v1::DeleteItemsRequest, v1::DeleteItemsResponse>(),
      Describe<v1::UpsertUsersRequest, v1::UpsertUsersResponse>(),
      Describe<v1::UpdateUsersRequest, v1::UpdateUsersResponse>(),
      Describe<v1::GetUsersRequest, v1::GetUsersResponse>(),
      Describe<v1::ListUsersRequest, v1::ListUsersResponse>(),
      Describe<v1::MergeUsersRequest, v1::MergeUsersResponse>(),
      Describe<v1::ExportUserRequest, v1::ExportUserResponse>(),
      Describe<v1::DeleteUserRequest, v1::DeleteUserResponse>(),
      Describe<v1::GetStatsRequest, v1::GetStatsResponse>(),
      Describe<v1::InspectItemRequest, v1::InspectItemResponse>(),
      Describe<v1::InspectUserRequest, v1::InspectUserResponse>(),
      Describe<v1::TrainRequest, v1::TrainResponse>(),
      Describe<v1::UpdateScenarioRequest, v1::UpdateScenarioResponse>(),
      Describe<v1::DeleteScenarioRequest, v1::DeleteScenarioResponse>(),
      Describe<v1::GetSettingsRequest, v1::GetSettingsResponse>(),
      Describe<v1::UpdateTenantRequest, v1::UpdateTenantResponse>(),
      Describe<v1::ListTenantsRequest, v1::ListTenantsResponse>(),
      Describe<v1::DeleteTenantRequest, v1::DeleteTenantResponse>(),
      Describe<v1::ExportEventsRequest, v1::ExportEventsResponse>(),
      Describe<v1::ExportEmbeddingsRequest, v1::ExportEmbeddingsResponse>(),
      Describe<v1::ExportDecisionsRequest, v1::ExportDecisionsResponse>(),
  };
  return kMethods;
}

}  // namespace longtail
