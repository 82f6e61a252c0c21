#include "core/base/unique.h"
#include "core/engine/recommend.h"
#include "proto/convert/lists.h"
#include "proto/convert/values.h"
#include "server/rpc/common.h"

namespace longtail {
namespace {

absl::Status ServeList(Node& node, const v1::RecommendRequest& request,
                       v1::RecommendResponse& response) {
  ASSIGN_OR_RETURN(std::string tenant, ReadTenant(request.tenant()));
  ASSIGN_OR_RETURN(const Query query, Read(request));
  ASSIGN_OR_RETURN(Decision decision,
                   Recommend(node.tenants(), tenant, query, node.log->Now(), FreshBits()));
  if (decision.id.empty()) decision.id = UniqueId();
  Write(query, decision, response);
  if (query.dry_run) return absl::OkStatus();
  const auto known = decision.logs_in ? node.tenants().Find(tenant) : nullptr;
  if (known) known->logins.Write()->Add(decision.visitor);
  if (decision.slots.empty() && !known) return absl::OkStatus();
  const size_t bytes = request.ByteSizeLong() + (decision.slots.size() * sizeof(Slot)) +
                       (decision.context.size() * sizeof(Attribute));
  node.journal.Offer({std::move(tenant), std::move(decision)}, bytes);
  return absl::OkStatus();
}

}  // namespace

absl::Status Handle(Node& node, const v1::RecommendRequest& request,
                    v1::RecommendResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(const auto time,
                   OpenNumberToken("sync_token", kSyncPurpose, request.sync_token()));
  if (static_cast<Micros>(time) <= node.journal.folded_time()) {
    done(ServeList(node, request, response));
    return absl::OkStatus();
  }
  return node.journal.Await(static_cast<Micros>(time), [&, done](const absl::Status& folded) {
    done(folded.ok() ? ServeList(node, request, response) : folded);
  });
}

absl::Status Handle(Node& node, const v1::FeedbackRequest& request, v1::FeedbackResponse& response,
                    const Done& done) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  if (OrDefault(request.tenant()) != kDefaultName && tenant->counters.Read()->born == 0) {
    response.add_warnings(
        absl::StrCat("The tenant \"", request.tenant(), "\" is new. Check its name."));
  }
  const auto read = [settings = *tenant->settings.Read(), now = node.log->Now()](
                        const v1::Event& event) { return Read(event, settings, now); };
  return CommitRows<EventBatch>(node, request, "events", request.events(), read, response, done);
}

}  // namespace longtail
