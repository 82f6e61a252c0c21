#include "core/base/unique.h"
#include "proto/convert/inspection.h"
#include "proto/convert/settings.h"
#include "proto/convert/snapshot.h"
#include "proto/convert/stats.h"
#include "server/rpc/common.h"

namespace longtail {

absl::Status Handle(Node& node, const v1::GetStatsRequest& request, v1::GetStatsResponse& response,
                    const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  return node.journal.Sync([&, name, done] {
    const auto tenant = node.tenants().FindOrEmpty(name);
    WriteStats(*tenant, response);
    response.set_dropped_decisions(static_cast<int64_t>(node.journal.dropped_decisions()));
    response.set_learning_lag_seconds(node.training.Lag(name));
    response.set_log_offset(static_cast<int64_t>(node.state->position().offset));
    if (request.digest()) response.set_facts_digest(DigestFacts(*tenant));
    node.calls.Write(*response.mutable_server());
    if (const absl::Status trouble = node.log->health().Trouble(); !trouble.ok()) {
      response.add_advice(absl::StrCat("Writes are failing: ", trouble.message()));
    }
    if (response.dropped_decisions() > 0) {
      response.add_advice(absl::StrCat(response.dropped_decisions(),
                                       " lists were served but not logged, so their clicks earn "
                                       "nothing. The log was too slow, or could not be written."));
    }
    done(absl::OkStatus());
  });
}

absl::Status Handle(Node& node, const v1::InspectItemRequest& request,
                    v1::InspectItemResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  RETURN_IF_ERROR(CheckId("item_id", request.item_id()));
  return InspectItem(*tenant, request.item_id(), response);
}

absl::Status Handle(Node& node, const v1::InspectUserRequest& request,
                    v1::InspectUserResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  RETURN_IF_ERROR(CheckOptionalId("user_id", request.user_id()));
  InspectUser(*tenant, request.user_id(), FreshBits(), response);
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::TrainRequest& request, v1::TrainResponse& /*response*/,
                    const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  return node.journal.Sync([&node, name, done] { node.training.Train(name, done); });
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

absl::Status Handle(Node& node, const v1::DeleteScenarioRequest& request,
                    v1::DeleteScenarioResponse& response, const Done& done) {
  RETURN_IF_ERROR(CheckId("scenario", request.scenario()));
  return Commit(node, request, ScenarioDeletion{request.scenario()}, done,
                [&](const Outcome& outcome) { response.set_deleted(outcome.accepted > 0); });
}

absl::Status Handle(Node& node, const Grant& grant, const v1::ListTenantsRequest& /*request*/,
                    v1::ListTenantsResponse& response) {
  for (const auto& [name, tenant] : node.tenants().List()) {
    if (grant.CheckTenant(name).ok()) response.add_tenants(name);
  }
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::DeleteTenantRequest& request,
                    v1::DeleteTenantResponse& response, const Done& done) {
  RETURN_IF_ERROR(CheckId("tenant", request.tenant()));
  return Commit(node, request, TenantDeletion{}, done,
                [&](const Outcome& outcome) { response.set_deleted(outcome.accepted > 0); });
}

}  // namespace longtail
