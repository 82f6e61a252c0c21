#include "client/cpp/client.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <thread>

#include "core/base/limits.h"
#include "core/base/status.h"
#include "core/base/unique.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "longtail/v1/admin.grpc.pb.h"
#include "longtail/v1/catalog.grpc.pb.h"
#include "longtail/v1/recommender.grpc.pb.h"

namespace longtail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::system_clock;

}  // namespace

struct Client::Connection {
  explicit Connection(ClientOptions given) : options(std::move(given)) {}

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(Stub& stub,
                                grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                Request& request) {
    RETURN_IF_ERROR(dialed.status());
    if constexpr (requires { request.tenant(); }) {
      if (request.tenant().empty()) request.set_tenant(options.tenant);
    }
    // The server's refusal would be RESOURCE_EXHAUSTED, and so be tried again.
    if (const size_t bytes = request.ByteSizeLong(); bytes > limits::kMessageBytes) {
      return Invalid("the request has ", bytes, " bytes; the limit is ", limits::kMessageBytes);
    }
    const Clock::time_point start = Clock::now();
    for (std::chrono::microseconds backoff = 20ms;;
         backoff = std::min<std::chrono::microseconds>(2 * backoff, 500ms)) {
      grpc::ClientContext context;
      if (!std::is_same_v<Request, v1::TrainRequest>) context.set_deadline(start + options.timeout);
      Present(options.credentials, context);
      Response response;
      const grpc::Status status = (stub.*method)(&context, request, &response);
      if (status.ok()) return response;
      const bool unavailable = status.error_code() == grpc::StatusCode::UNAVAILABLE;
      const auto next =
          Clock::now() + (backoff / 2) + (backoff * static_cast<int>(FreshBits() % 100) / 100);
      if ((!unavailable && status.error_code() != grpc::StatusCode::RESOURCE_EXHAUSTED) ||
          next > start + std::min(options.retry_for, options.timeout)) {
        return absl::Status(
            static_cast<absl::StatusCode>(status.error_code()),
            (unavailable ? "the server at " + options.server + " is unavailable: " : "") +
                status.error_message());
      }
      // Waiting on the channel, rather than sleeping, is what drives it to connect again.
      if (unavailable && channel->GetState(true) != GRPC_CHANNEL_READY) {
        channel->WaitForConnected(next);
      } else {
        std::this_thread::sleep_until(next);
      }
    }
  }

  ClientOptions options;
  absl::StatusOr<std::shared_ptr<grpc::Channel>> dialed = Dial(options.server, options.credentials);
  // The stubs need a channel even if the credentials are faulty, and no call will be made.
  std::shared_ptr<grpc::Channel> channel = dialed.ok() ? *dialed : *Dial(options.server, {});
  v1::Recommender::Stub recommender{channel};
  v1::Catalog::Stub catalog{channel};
  v1::Admin::Stub admin{channel};
};

Client::Client(ClientOptions options)
    : connection_(std::make_shared<Connection>(std::move(options))) {}

absl::StatusOr<v1::RecommendResponse> Client::Recommend(v1::RecommendRequest request) const {
  return connection_->Call(connection_->recommender, &v1::Recommender::Stub::Recommend, request);
}

absl::StatusOr<v1::FeedbackResponse> Client::Feedback(v1::FeedbackRequest request) const {
  bool all_new = true;
  for (v1::Event& event : *request.mutable_events()) {
    all_new &= event.event_id().empty();
    if (event.event_id().empty()) event.set_event_id(UniqueId());
  }
  ASSIGN_OR_RETURN(
      v1::FeedbackResponse response,
      connection_->Call(connection_->recommender, &v1::Recommender::Stub::Feedback, request));
  if (all_new) {  // Any duplicate is then an earlier attempt of this very call.
    response.set_accepted(response.accepted() + response.duplicates());
    response.clear_duplicates();
  }
  return response;
}

absl::StatusOr<v1::UpsertItemsResponse> Client::UpsertItems(v1::UpsertItemsRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::UpsertItems, request);
}

absl::StatusOr<v1::UpdateItemsResponse> Client::UpdateItems(v1::UpdateItemsRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::UpdateItems, request);
}

absl::StatusOr<v1::GetItemsResponse> Client::GetItems(v1::GetItemsRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::GetItems, request);
}

absl::StatusOr<v1::DeleteItemsResponse> Client::DeleteItems(v1::DeleteItemsRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::DeleteItems, request);
}

absl::StatusOr<v1::UpsertUsersResponse> Client::UpsertUsers(v1::UpsertUsersRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::UpsertUsers, request);
}

absl::StatusOr<v1::UpdateUsersResponse> Client::UpdateUsers(v1::UpdateUsersRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::UpdateUsers, request);
}

absl::StatusOr<v1::GetUsersResponse> Client::GetUsers(v1::GetUsersRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::GetUsers, request);
}

absl::StatusOr<v1::DeleteUserResponse> Client::DeleteUser(v1::DeleteUserRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::DeleteUser, request);
}

absl::StatusOr<v1::GetStatsResponse> Client::GetStats(v1::GetStatsRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::GetStats, request);
}

absl::StatusOr<v1::TrainResponse> Client::Train(v1::TrainRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::Train, request);
}

absl::StatusOr<v1::UpdateScenarioResponse> Client::UpdateScenario(
    v1::UpdateScenarioRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::UpdateScenario, request);
}

absl::StatusOr<v1::DeleteScenarioResponse> Client::DeleteScenario(
    v1::DeleteScenarioRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::DeleteScenario, request);
}

absl::StatusOr<v1::ExportDecisionsResponse> Client::ExportDecisions(
    v1::ExportDecisionsRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::ExportDecisions, request);
}

absl::StatusOr<v1::ListItemsResponse> Client::ListItems(v1::ListItemsRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::ListItems, request);
}

absl::StatusOr<v1::ListUsersResponse> Client::ListUsers(v1::ListUsersRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::ListUsers, request);
}

absl::StatusOr<v1::MergeUsersResponse> Client::MergeUsers(v1::MergeUsersRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::MergeUsers, request);
}

absl::StatusOr<v1::ExportUserResponse> Client::ExportUser(v1::ExportUserRequest request) const {
  return connection_->Call(connection_->catalog, &v1::Catalog::Stub::ExportUser, request);
}

absl::StatusOr<v1::GetSettingsResponse> Client::GetSettings(v1::GetSettingsRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::GetSettings, request);
}

absl::StatusOr<v1::UpdateTenantResponse> Client::UpdateTenant(
    v1::UpdateTenantRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::UpdateTenant, request);
}

absl::StatusOr<v1::ListTenantsResponse> Client::ListTenants(v1::ListTenantsRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::ListTenants, request);
}

absl::StatusOr<v1::DeleteTenantResponse> Client::DeleteTenant(
    v1::DeleteTenantRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::DeleteTenant, request);
}

absl::StatusOr<v1::ExportEventsResponse> Client::ExportEvents(
    v1::ExportEventsRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::ExportEvents, request);
}

absl::StatusOr<v1::ExportEmbeddingsResponse> Client::ExportEmbeddings(
    v1::ExportEmbeddingsRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::ExportEmbeddings, request);
}

absl::StatusOr<v1::InspectItemResponse> Client::InspectItem(v1::InspectItemRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::InspectItem, request);
}

absl::StatusOr<v1::InspectUserResponse> Client::InspectUser(v1::InspectUserRequest request) const {
  return connection_->Call(connection_->admin, &v1::Admin::Stub::InspectUser, request);
}

absl::Status Client::Backup(const BackupSink& sink) const {
  const ClientOptions& options = connection_->options;
  return Within("cannot back up " + options.server,
                FetchBackup(options.server, options.credentials, sink));
}

absl::Status Client::CheckHealth(const std::string& service) const {
  RETURN_IF_ERROR(connection_->dialed.status());
  grpc::ClientContext context;
  context.set_deadline(Clock::now() + connection_->options.timeout);
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(service);
  grpc::health::v1::HealthCheckResponse response;
  const grpc::Status status =
      grpc::health::v1::Health::Stub(connection_->channel).Check(&context, request, &response);
  if (response.status() == grpc::health::v1::HealthCheckResponse::SERVING) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("the server at ", connection_->options.server, " is not ready: ",
                   status.ok() ? "it is stopping, or its log is stuck" : status.error_message()));
}

}  // namespace longtail
