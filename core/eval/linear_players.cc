#include "core/eval/linear_players.h"

#include <cmath>

#include "absl/container/node_hash_map.h"
#include "core/bandit/arm.h"
#include "core/eval/scoring_player.h"

namespace longtail {
namespace {

constexpr double kPaperAlpha = 0.2;
constexpr Prior kIdentity;

double Separation(std::span<const float> theta, std::span<const float> truth) {
  double squares = 0;
  for (size_t k = 0; k < truth.size(); ++k) {
    squares += std::pow(truth[k] - (k < theta.size() ? theta[k] : 0), 2);
  }
  return std::sqrt(squares);
}

class PerArm : public ScoringPlayer {
 public:
  PerArm(Spec& spec, uint64_t seed)
      : ScoringPlayer(seed),
        grows_(spec.name().ends_with("moob")),
        samples_(spec.name() == "thompson") {
    if (spec.name() == "epsilon-greedy") {
      random_share_ = spec.Number("epsilon", 0.1, 0, 1);
    } else {
      alpha_ = spec.Number("alpha", spec.name() == "linucb" ? 1 : kPaperAlpha, 0, 100);
    }
    if (spec.name() == "moob") rule_.pool = spec.Count("pool", kPaperPool, 1, 10'000);
    if (spec.name() == "priced-moob") {
      rule_.price = static_cast<float>(spec.Number("price", 0.3, 0, 1e6));
    }
  }

  std::optional<double> Estimate(const Visit& visit, ItemIndex item) override {
    return arms_[Raw(item)].Predict(Context(visit.x)).mean;
  }
  std::optional<double> Distance(const Visit& /*visit*/, ItemIndex item) override {
    return Separation(arms_[Raw(item)].theta(), features_[Raw(item)]);
  }

 private:
  void Arrive(const Arrival& arrival) override {
    arms_.resize(std::max<size_t>(arms_.size(), Raw(arrival.item) + 1), Arm(kIdentity));
    features_.resize(arms_.size());
    features_[Raw(arrival.item)] = arrival.features;
  }

  // MOOB has k = θᵀx + α·sqrt(xᵀA⁻¹x · ln(t + 1)), and LinUCB the same without the logarithm.
  // Thompson sampling draws θ from N(θ, α²A⁻¹), under which θᵀx is normal with that same width.
  void Bound(const Visit& visit, std::span<const ItemIndex> items,
             std::span<Offer> offers) override {
    const Context context(visit.x);
    const double alpha = alpha_ * (grows_ ? std::sqrt(LogTime()) : 1);
    for (size_t i = 0; i < items.size(); ++i) {
      const Arm::Estimate estimate = arms_[Raw(items[i])].Predict(context);
      offers[i].bound =
          estimate.mean + (static_cast<float>(samples_ ? alpha * random_.Normal() : alpha) *
                           std::sqrt(estimate.variance));
    }
  }

  void Shown(const Visit& visit, ItemIndex item) override {
    arms_[Raw(item)].Observe(visit.x, 1, 0);
  }

  void Heard(const Reaction& reaction) override {
    if (reaction.reward != 0) {
      arms_[Raw(reaction.item)].Observe(reaction.visit->x, 0, reaction.reward);
    }
  }

  bool grows_;
  bool samples_;
  double alpha_ = 0;
  std::vector<Arm> arms_;
  std::vector<std::vector<float>> features_;
};

// Two of 64 places, for an item that has no features.
std::vector<float> HashedId(ItemIndex item) {
  constexpr size_t kPlaces = 64;
  std::vector<float> features(kPlaces);
  features[Raw(item) % kPlaces] += std::sqrt(0.5F);
  features[Mix(Raw(item) + 1) % kPlaces] += std::sqrt(0.5F);
  return features;
}

class Shared : public ScoringPlayer {
 public:
  Shared(Spec& spec, uint64_t seed)
      : ScoringPlayer(seed),
        personal_(spec.name() == "linucb-ind"),
        variance_aware_(spec.name() == "linucb-v"),
        scale_(variance_aware_ ? spec.Number("c", 1, 0, 100)
                               : spec.Number("alpha", kPaperAlpha, 0, 100)) {}

  std::optional<double> Estimate(const Visit& visit, ItemIndex item) override {
    return ModelOf(visit).Predict(items_[Raw(item)]).mean;
  }
  std::optional<double> Distance(const Visit& visit, ItemIndex /*item*/) override {
    return Separation(ModelOf(visit).theta(), visit.x);
  }

 private:
  Arm& ModelOf(const Visit& visit) {
    return models_.try_emplace(personal_ && visit.user ? Raw(*visit.user) + 1 : 0, kIdentity)
        .first->second;
  }

  void Arrive(const Arrival& arrival) override {
    items_.resize(std::max<size_t>(items_.size(), Raw(arrival.item) + 1), Context({}));
    items_[Raw(arrival.item)] =
        Context(arrival.features.empty() ? HashedId(arrival.item) : arrival.features);
  }

  // With w = xᵀA⁻¹x, LinUCB-V's width is sqrt(2·V·w·ln t) + c·w·ln t.
  void Bound(const Visit& visit, std::span<const ItemIndex> items,
             std::span<Offer> offers) override {
    const Arm& model = ModelOf(visit);
    const double log_time = LogTime();
    const double variance = std::max(0.0, squared_residuals_) / std::max(showings_, 1.0);
    for (size_t i = 0; i < items.size(); ++i) {
      const Arm::Estimate estimate = model.Predict(items_[Raw(items[i])]);
      const double w = estimate.variance * log_time;
      offers[i].bound =
          estimate.mean + static_cast<float>(variance_aware_
                                                 ? std::sqrt(2 * variance * w) + (scale_ * w)
                                                 : scale_ * std::sqrt(w));
    }
  }

  // A residual is first taken against no reward, and corrected if one comes.
  void Shown(const Visit& visit, ItemIndex item) override {
    ++showings_;
    squared_residuals_ += std::pow(ModelOf(visit).Predict(items_[Raw(item)]).mean, 2);
    ModelOf(visit).Observe(items_[Raw(item)].x(), 1, 0);
  }

  void Heard(const Reaction& reaction) override {
    if (reaction.reward == 0) return;
    Arm& model = ModelOf(*reaction.visit);
    const Context& item = items_[Raw(reaction.item)];
    squared_residuals_ += reaction.reward * (reaction.reward - (2 * model.Predict(item).mean));
    model.Observe(item.x(), 0, reaction.reward);
  }

  bool personal_;
  bool variance_aware_;
  double scale_;
  std::vector<Context> items_;
  absl::node_hash_map<uint32_t, Arm> models_;
  double showings_ = 0;
  double squared_residuals_ = 0;
};

}  // namespace

std::unique_ptr<Player> MakePerArmPlayer(Spec& spec, uint64_t seed) {
  return std::make_unique<PerArm>(spec, seed);
}
std::unique_ptr<Player> MakeSharedPlayer(Spec& spec, uint64_t seed) {
  return std::make_unique<Shared>(spec, seed);
}

}  // namespace longtail
