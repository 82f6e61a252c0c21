#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/kernels.h"
#include "core/embedding/ebprc.h"
#include "core/embedding/gbpr.h"
#include "core/eval/ranker.h"

namespace longtail {
namespace {

// What the three pairwise models share: the EBPRC paper's settings, and scoring.
class FactorRanker : public Ranker {
 public:
  explicit FactorRanker(Spec& spec)
      : options_{.factors = spec.Count("factors", 20, 1, 512),
                 .rule = {.lambda = 0,
                          .learning_rate = static_cast<float>(spec.Number("rate", 0.01, 1e-6, 0.5)),
                          .l2 = static_cast<float>(spec.Number("l2", 0.01, 0, 1))}},
        epochs_(spec.Count("epochs", 0, 0, 10'000)) {}

  void Fit(const Split& split, uint64_t seed) override {
    options_.seed = seed;
    Ebprc model(options_);
    model.Grow(split.train.users(), split.items);
    Preferences preferences;
    Prepare(split);
    for (uint32_t user = 0; user < split.train.users(); ++user) {
      Append(split, UserIndex{user}, preferences);
    }
    // At the paper's rate, a small log needs many epochs, and a large one cannot afford them.
    constexpr size_t kSteps = 40'000'000;
    const size_t usual =
        std::clamp<size_t>(kSteps / (preferences.liked.values().size() + 1), 30, 500);
    Train(preferences, epochs_ > 0 ? epochs_ : usual, model);
    factors_ = std::move(model.factors());
    columns_ = Matrix(factors_.count, split.items);
    for (size_t item = 0; item < split.items; ++item) {
      for (size_t k = 0; k < factors_.count; ++k) columns_[k][item] = factors_.items[item][k];
    }
  }

  void Score(UserIndex user, const ItemSet& /*eligible*/, size_t /*count*/,
             std::span<float> scores) override {
    std::ranges::copy(factors_.biases, scores.begin());
    if (Raw(user) >= factors_.users.rows()) return;
    for (size_t k = 0; k < factors_.count; ++k) {
      AddScaled(factors_.users[Raw(user)][k], columns_[k].first(scores.size()), scores);
    }
  }

 protected:
  virtual void Prepare(const Split& /*split*/) {}

  // By default, only goal events count.
  virtual void Append(const Split& split, UserIndex user, Preferences& preferences) const {
    std::vector<Action> goals;
    std::ranges::copy_if(split.train.Of(user), std::back_inserter(goals),
                         [&](const Action& action) { return action.behavior == split.goal; });
    preferences.Append(Summarize(goals, {}, split.train.timeline(), 0), split.goal);
  }

  virtual void Train(const Preferences& preferences, size_t epochs, Ebprc& model) const {
    model.Train(preferences, epochs);
  }

  EbprcOptions options_;

 private:
  size_t epochs_;
  Factors factors_{1};
  Matrix columns_;  // Hᵀ
};

class GbprRanker : public FactorRanker {
 public:
  explicit GbprRanker(Spec& spec)
      : FactorRanker(spec),
        group_{static_cast<float>(spec.Number("rho", 0.8, 0, 1)), spec.Count("group", 3, 1, 16)} {}

 private:
  void Train(const Preferences& preferences, size_t epochs, Ebprc& model) const override {
    Random random(options_.seed);
    TrainGbpr(preferences, group_, options_.rule, epochs, random, model.factors());
  }

  GbprOptions group_;
};

class EbprcRanker : public FactorRanker {
 public:
  explicit EbprcRanker(Spec& spec)
      : FactorRanker(spec),
        confidence_{.tau = static_cast<Micros>(spec.Number("tau", 1, 1e-3, 1e6) * kHour)},
        only_goals_(spec.Choice<2>("liked", {"any", "purchased"}) == 1),
        weights_(spec.Choice<3>("weights", {"served", "combined", "order"})) {
    options_.rule.lambda = static_cast<float>(spec.Number("lambda", 0.3, 0, 1));
  }

 private:
  void Prepare(const Split& split) override {
    const DerivedWeights derived = DeriveWeights(split.train);
    confidence_.weights = std::array{derived.served, derived.combined, derived.order}[weights_];
  }

  void Append(const Split& split, UserIndex user, Preferences& preferences) const override {
    const Timeline& timeline = split.train.timeline();
    preferences.Append(Summarize(split.train.Of(user), confidence_, timeline, timeline.latest()),
                       only_goals_ ? std::optional(split.goal) : std::nullopt);
  }

  Confidence confidence_;
  bool only_goals_;
  size_t weights_;
};

}  // namespace

std::unique_ptr<Ranker> MakeBpr(Spec& spec) { return std::make_unique<FactorRanker>(spec); }
std::unique_ptr<Ranker> MakeGbpr(Spec& spec) { return std::make_unique<GbprRanker>(spec); }
std::unique_ptr<Ranker> MakeEbprc(Spec& spec) { return std::make_unique<EbprcRanker>(spec); }

}  // namespace longtail
