#include <algorithm>
#include <cmath>

#include "core/engine/fold_items.h"
#include "core/engine/fold_users.h"
#include "core/engine/local_engine.h"
#include "core/eval/ranker.h"

namespace longtail {
namespace {

// The server's own engine, asked for a greedy list. Users and items go by their indices.
class ServedRanker : public Ranker {
 public:
  void Fit(const Split& split, uint64_t seed) override {
    log_ = &split.train;
    engine_ = std::make_unique<LocalEngine>(seed);
    Tenant& tenant = engine_->tenant();
    for (size_t item = 0; item < split.items; ++item) {
      PutItem(tenant, {{std::to_string(item), split.attributes[item]}}, 0);
    }
    for (size_t user = 0; user < log_->users(); ++user) {
      AdmitVisitor(tenant, {std::to_string(user)});
    }
    *tenant.histories.Write() = *log_;
    engine_->Train(0);
  }

  void Score(UserIndex user, const ItemSet& eligible, size_t count,
             std::span<float> scores) override {
    // The engine ranks only what it retrieves. For AUC, the rest follow in order of popularity.
    const std::shared_ptr<const Model> model = engine_->tenant().PinModel();
    const auto trending = model->sources.trends->hottest_first();
    std::ranges::fill(scores, -static_cast<float>(scores.size()));
    for (size_t place = 0; place < trending.size(); ++place) {
      scores[Raw(trending[place])] = -static_cast<float>(place);
    }

    Query query{.visitor = {std::to_string(Raw(user))},
                .allow_repeats = true,
                .policy = Policy::kGreedy,
                .dry_run = true};
    for (const Action& action : log_->Of(user)) {
      if (!eligible.Contains(action.item)) {
        query.exclude_ids.push_back(std::to_string(Raw(action.item)));
      }
    }
    query.count = count;
    const absl::StatusOr<Decision> decision = engine_->Recommend(query, 0);
    auto score = static_cast<float>(decision->shortlist.size());
    for (const ItemIndex item : decision->shortlist) scores[Raw(item)] = score--;
  }

 private:
  const Histories* log_ = nullptr;
  std::unique_ptr<LocalEngine> engine_;
};

}  // namespace

std::unique_ptr<Ranker> MakeServedRanker(Spec& /*spec*/) {
  return std::make_unique<ServedRanker>();
}

}  // namespace longtail
