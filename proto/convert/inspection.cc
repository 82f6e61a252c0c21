#include "proto/convert/inspection.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "proto/convert/api.h"

namespace longtail {
namespace {

void AddArm(const std::string& scenario, const Bandit& bandit, ItemIndex item,
            v1::InspectItemResponse& response) {
  const Arm* arm = bandit.arms.Find(item);
  if (arm == nullptr) return;
  v1::InspectItemResponse::Arm& out = *response.add_arms();
  out.set_scenario(scenario);
  // The first feature is the constant 1, so these sums are Σm and Σ(r − m).
  out.set_expected_reward(arm->evidence().s[0]);
  out.set_reward(std::max(0.0, arm->evidence().s[0] + arm->evidence().b[0]));
  const Bandit::Occasion occasion = bandit.Prepare({}, 0);
  out.set_factor(bandit.Predict({&item, 1}, {}, std::array{0.0F}, occasion)[0].factor);
  out.set_uncertainty(std::sqrt(bandit.Noise() * arm->Predict(occasion.context).variance));
}

void AddNeighbors(const Tenant& tenant, ItemIndex item, v1::InspectItemResponse& response) {
  constexpr int kMost = 10;
  std::vector<ScoredItem> similar = tenant.PinModel()->sources.neighbors[item].similar;
  std::ranges::sort(similar, std::greater{}, &ScoredItem::score);
  const auto catalog = tenant.catalog.Read();
  for (const auto [other, similarity] : similar) {
    if ((*catalog)[other].standing != Standing::kListed) continue;
    v1::InspectItemResponse::Neighbor& neighbor = *response.add_neighbors();
    neighbor.set_item_id((*catalog)[other].item.id);
    neighbor.set_similarity(similarity);
    if (response.neighbors_size() == kMost) break;
  }
}

std::string DrawUser(const Tenant& tenant, uint64_t seed) {
  constexpr int kTries = 1000;
  Random random(seed);
  const size_t users = tenant.users.Read()->size();
  for (int i = 0; i < kTries && users > 0; ++i) {
    const auto user = static_cast<UserIndex>(random.Below(users));
    std::string id = Visitor::OfKey(tenant.users.Read()->Key(user)).user_id;
    if (!id.empty() && !tenant.histories.Read()->Of(user).empty()) return id;
  }
  return "";
}

}  // namespace

absl::Status InspectItem(const Tenant& tenant, const std::string& id,
                         v1::InspectItemResponse& response) {
  const std::optional<ItemIndex> item = tenant.catalog.Read()->Find(id);
  if (!item || (*tenant.catalog.Read())[*item].standing == Standing::kDeleted) {
    return absl::NotFoundError("no item has this item_id");
  }
  {
    const auto exposure = tenant.exposure.Read();
    response.set_impressions(exposure->Count(*item));
    response.set_exposure_rank(static_cast<double>(exposure->Rank(exposure->Count(*item))) /
                               static_cast<double>(std::max<size_t>(1, exposure->members())));
  }
  const ItemTally tally = tenant.histories.Read()->Tally(*item);
  for (size_t b = 0; b < kBehaviors; ++b) {
    if (tally[b] > 0) (*response.mutable_events())[std::string(kBehaviorNames[b])] = tally[b];
  }
  for (const auto& [name, scenario] : tenant.scenarios.List()) {
    AddArm(name, scenario->Read()->bandit, *item, response);
  }
  AddNeighbors(tenant, *item, response);
  return absl::OkStatus();
}

void InspectUser(const Tenant& tenant, const std::string& id, uint64_t seed,
                 v1::InspectUserResponse& response) {
  constexpr size_t kMost = 50;
  const Visitor visitor{id.empty() ? DrawUser(tenant, seed) : id};
  response.set_user_id(visitor.user_id);
  const std::optional<UserIndex> user = tenant.users.Read()->Find(visitor.Key());
  if (visitor.user_id.empty() || !user) return;
  std::vector<Action> latest;
  {
    const auto histories = tenant.histories.Read();
    const std::span<const Action> history = histories->Of(*user);
    std::ranges::reverse_copy(history.last(std::min(kMost, history.size())),
                              std::back_inserter(latest));
  }
  const auto catalog = tenant.catalog.Read();
  for (const Action& action : latest) Write(visitor, action, *catalog, *response.add_events());
}

}  // namespace longtail
