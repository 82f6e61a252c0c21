#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "longtail/v1/admin.pb.h"
#include "longtail/v1/catalog.pb.h"
#include "longtail/v1/recommender.pb.h"
#include "proto/wire/backup_stream.h"

namespace longtail {

struct ClientOptions {
  std::string server = "127.0.0.1:50051";
  std::string tenant;  // For requests that name none.
  // For a whole call, retries included. Train has no deadline.
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  // How long a call is tried again while the server is unavailable or overloaded.
  std::chrono::milliseconds retry_for = std::chrono::seconds(5);
  Credentials credentials;
};

// Calls a Longtail server. Every call is safe to retry, and is retried. Thread-safe; copies share
// one connection.
class Client {
 public:
  explicit Client(ClientOptions options = {});

  absl::StatusOr<v1::RecommendResponse> Recommend(v1::RecommendRequest request) const;

  // Gives an id to each event that has none, so that a retry counts nothing twice.
  absl::StatusOr<v1::FeedbackResponse> Feedback(v1::FeedbackRequest request) const;

  absl::StatusOr<v1::UpsertItemsResponse> UpsertItems(v1::UpsertItemsRequest request) const;
  absl::StatusOr<v1::UpdateItemsResponse> UpdateItems(v1::UpdateItemsRequest request) const;
  absl::StatusOr<v1::GetItemsResponse> GetItems(v1::GetItemsRequest request) const;
  absl::StatusOr<v1::DeleteItemsResponse> DeleteItems(v1::DeleteItemsRequest request) const;
  absl::StatusOr<v1::UpsertUsersResponse> UpsertUsers(v1::UpsertUsersRequest request) const;
  absl::StatusOr<v1::UpdateUsersResponse> UpdateUsers(v1::UpdateUsersRequest request) const;
  absl::StatusOr<v1::GetUsersResponse> GetUsers(v1::GetUsersRequest request) const;
  absl::StatusOr<v1::DeleteUserResponse> DeleteUser(v1::DeleteUserRequest request) const;
  absl::StatusOr<v1::ListItemsResponse> ListItems(v1::ListItemsRequest request) const;
  absl::StatusOr<v1::ListUsersResponse> ListUsers(v1::ListUsersRequest request) const;
  absl::StatusOr<v1::MergeUsersResponse> MergeUsers(v1::MergeUsersRequest request) const;
  absl::StatusOr<v1::ExportUserResponse> ExportUser(v1::ExportUserRequest request) const;

  absl::StatusOr<v1::GetStatsResponse> GetStats(v1::GetStatsRequest request = {}) const;
  absl::StatusOr<v1::TrainResponse> Train(v1::TrainRequest request = {}) const;
  absl::StatusOr<v1::UpdateScenarioResponse> UpdateScenario(
      v1::UpdateScenarioRequest request) const;
  absl::StatusOr<v1::DeleteScenarioResponse> DeleteScenario(
      v1::DeleteScenarioRequest request) const;
  absl::StatusOr<v1::ExportDecisionsResponse> ExportDecisions(
      v1::ExportDecisionsRequest request) const;
  absl::StatusOr<v1::GetSettingsResponse> GetSettings(v1::GetSettingsRequest request = {}) const;
  absl::StatusOr<v1::UpdateTenantResponse> UpdateTenant(v1::UpdateTenantRequest request) const;
  absl::StatusOr<v1::ListTenantsResponse> ListTenants(v1::ListTenantsRequest request = {}) const;
  absl::StatusOr<v1::DeleteTenantResponse> DeleteTenant(v1::DeleteTenantRequest request) const;
  absl::StatusOr<v1::ExportEventsResponse> ExportEvents(v1::ExportEventsRequest request) const;
  absl::StatusOr<v1::ExportEmbeddingsResponse> ExportEmbeddings(
      v1::ExportEmbeddingsRequest request) const;

  absl::StatusOr<v1::InspectItemResponse> InspectItem(v1::InspectItemRequest request) const;
  absl::StatusOr<v1::InspectUserResponse> InspectUser(v1::InspectUserRequest request) const;

  // These two are not retried. Backup has no deadline.
  absl::Status Backup(const BackupSink& sink) const;
  // For "writes", it fails while the server's log is stuck.
  absl::Status CheckHealth(const std::string& service = "") const;

 private:
  struct Connection;

  std::shared_ptr<Connection> connection_;
};

}  // namespace longtail
