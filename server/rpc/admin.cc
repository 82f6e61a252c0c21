#include "proto/convert/settings.h"
#include "proto/convert/stats.h"
#include "server/rpc/common.h"

namespace longtail {

absl::Status Handle(Node& node, const v1::GetStatsRequest& request, v1::GetStatsResponse& response,
                    const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  node.journal.Sync([&, name, done] {
    WriteStats(*node.tenants().FindOrEmpty(name), response);
    response.set_dropped_decisions(static_cast<int64_t>(node.journal.dropped_decisions()));
    done(absl::OkStatus());
  });
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::TrainRequest& request, v1::TrainResponse& /*response*/,
                    const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  node.training.Train(name, done);
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::GetSettingsRequest& request,
                    v1::GetSettingsResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  Write(*tenant->settings.Read(), *response.mutable_settings());
  for (const auto& [name, scenario] : tenant->scenarios.List()) {
    Write(scenario->Read()->settings.Effective(), (*response.mutable_scenarios())[name]);
  }
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::UpdateTenantRequest& request,
                    v1::UpdateTenantResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(TenantUpdate update, Read(request.settings()));
  return Commit(node, request, std::move(update), done, [&](const Outcome& /*outcome*/) {
    Write(*(*TenantOf(node, request))->settings.Read(), *response.mutable_settings());
  });
}

absl::Status Handle(Node& node, const v1::UpdateScenarioRequest& request,
                    v1::UpdateScenarioResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  ASSIGN_OR_RETURN(const ScenarioUpdate update, Read(request, *tenant->settings.Read()));
  return Commit(
      node, request, update, done, [&, name = update.scenario](const Outcome& /*outcome*/) {
        Write((*TenantOf(node, request))->scenarios.FindOrEmpty(name)->Read()->settings.Effective(),
              *response.mutable_settings());
      });
}

absl::Status Handle(Node& node, const v1::ListTenantsRequest& /*request*/,
                    v1::ListTenantsResponse& response) {
  for (const auto& [name, tenant] : node.tenants().List()) response.add_tenants(name);
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::DeleteTenantRequest& request,
                    v1::DeleteTenantResponse& response, const Done& done) {
  RETURN_IF_ERROR(CheckId("tenant", request.tenant()));
  return Commit(node, request, TenantDeletion{}, done,
                [&](const Outcome& outcome) { response.set_deleted(outcome.accepted > 0); });
}

}  // namespace longtail
