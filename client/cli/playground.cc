#include "client/cli/playground.h"

#include "client/cli/remote.h"
#include "core/base/status.h"
#include "core/base/unique.h"
#include "proto/convert/api.h"
#include "proto/convert/lists.h"
#include "proto/convert/settings.h"

namespace longtail {
namespace {

class RemoteService : public Service {
 public:
  explicit RemoteService(Client client) : client_(std::move(client)) {}

  absl::StatusOr<Decision> Recommend(const Query& query, Micros /*now*/) override {
    v1::RecommendRequest request;
    Write(query, request);
    ASSIGN_OR_RETURN(const v1::RecommendResponse response, client_.Recommend(std::move(request)));
    Decision decision{.id = response.recommendation_id()};
    for (const v1::RecommendedItem& item : response.items()) {
      decision.slots.push_back({item.item_id(), static_cast<float>(item.score()),
                                static_cast<float>(item.propensity())});
    }
    return decision;
  }

  absl::Status Apply(Change change, Micros /*now*/) override {
    return std::visit([&](const auto& kind) { return Send(kind); }, change);
  }

 private:
  absl::Status Send(const EventBatch& batch) const {
    v1::FeedbackRequest request;
    for (const Event& event : batch.events) Write(event, *request.add_events());
    return client_.Feedback(std::move(request)).status();
  }

  absl::Status Send(const ItemUpserts& upserts) const {
    v1::UpsertItemsRequest request;
    for (const Item& item : upserts.items) Write(item, *request.add_items());
    return client_.UpsertItems(std::move(request)).status();
  }

  absl::Status Send(const ItemDeletions& deletions) const {
    v1::DeleteItemsRequest request;
    request.mutable_item_ids()->Assign(deletions.item_ids.begin(), deletions.item_ids.end());
    return client_.DeleteItems(std::move(request)).status();
  }

  absl::Status Send(const ScenarioUpdate& update) const {
    v1::UpdateScenarioRequest request;
    request.set_scenario(update.scenario);
    Write(update.settings, *request.mutable_settings());
    return client_.UpdateScenario(std::move(request)).status();
  }

  static absl::Status Send(const auto& /*other*/) {
    return absl::InternalError("simulations make no such change");
  }

  Client client_;
};

}  // namespace

std::string ScratchTenant(const std::string& purpose) {
  return absl::StrCat(purpose, "-", UniqueId().substr(0, 8));
}

Playground OpenPlayground(const Common& common, const std::string& purpose) {
  Common own = common;
  own.tenant = ScratchTenant(purpose);
  return {own.tenant, std::make_unique<RemoteService>(Connect(own))};
}

}  // namespace longtail
