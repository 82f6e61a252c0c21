#include "absl/strings/escaping.h"
#include "proto/convert/stats.h"
#include "server/rpc/writes.h"

namespace longtail {

absl::Status Handle(Node& node, const v1::GetStatsRequest& request, v1::GetStatsResponse& response,
                    const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  node.journal.Sync([&, name, done] {
    WriteStats(node.tenants().FindOrEmpty(name), response);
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

absl::Status Handle(Node& node, const v1::UpdateScenarioRequest& request,
                    v1::UpdateScenarioResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  ASSIGN_OR_RETURN(const ScenarioUpdate update, Read(request));
  return Commit(node, request, update, done,
                [&, name, scenario = update.scenario](const Outcome& /*outcome*/) {
                  const Tenant& tenant = node.tenants().FindOrEmpty(name);
                  Write(tenant.scenarios.FindOrEmpty(scenario).Read()->settings.Effective(),
                        *response.mutable_settings());
                });
}

absl::Status Handle(Node& node, const v1::ExportDecisionsRequest& request,
                    v1::ExportDecisionsResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  std::string from;
  if (!absl::WebSafeBase64Unescape(request.page_token(), &from))
    return Invalid("page_token is not one that this server gave");
  node.journal.Sync([&, name, from, done] {
    const absl::StatusOr<StoredLedger::Page> page = node.state->ledger().List(name, from);
    if (!page.ok()) return done(page.status());
    for (const KeptDecision& kept : page->decisions) {
      Write(kept, *node.tenants().FindOrEmpty(name).catalog.Read(), *response.add_decisions());
    }
    response.set_next_page_token(absl::WebSafeBase64Escape(page->next));
    done(absl::OkStatus());
  });
  return absl::OkStatus();
}

}  // namespace longtail
