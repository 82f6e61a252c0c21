#include <algorithm>

#include "core/eval/ranker.h"
#include "core/history/profile.h"

namespace longtail {
namespace {

// By how many people reached the goal with each item, as a share below 1.
class Popular : public Ranker {
 public:
  void Fit(const Split& split, uint64_t /*seed*/) override {
    shares_.resize(split.items);
    for (uint32_t item = 0; item < split.items; ++item) {
      shares_[item] = static_cast<float>(split.train.Tally(ItemIndex{item})[Raw(split.goal)]);
    }
    const float scale = 1 / (std::ranges::max(shares_) + 1);
    for (float& share : shares_) share *= scale;
  }

  void Score(UserIndex /*user*/, const ItemSet& /*eligible*/, size_t /*count*/,
             std::span<float> scores) override {
    std::ranges::copy(shares_, scores.begin());
  }

 private:
  std::vector<float> shares_;
};

// The items that the user likes, and then the popular ones.
class History : public Popular {
 public:
  explicit History(Spec& spec)
      : confidence_{.tau = static_cast<Micros>(spec.Number("tau", 168, 1e-3, 1e6) * kHour)},
        by_popularity_(spec.Choice<2>("order", {"confidence", "popularity"}) == 1) {}

  void Fit(const Split& split, uint64_t seed) override {
    Popular::Fit(split, seed);
    log_ = &split.train;
    confidence_.weights = ServedWeights(*log_);
  }

  void Score(UserIndex user, const ItemSet& eligible, size_t count,
             std::span<float> scores) override {
    Popular::Score(user, eligible, count, scores);
    const Timeline& timeline = log_->timeline();
    for (const Affinity& own :
         Summarize(log_->Of(user), confidence_, timeline, timeline.latest()).items) {
      // Popularity is left to break ties.
      if (own.confidence > 0) {
        scores[Raw(own.item)] += 1 + (by_popularity_ ? 0 : 1000 * own.confidence);
      }
    }
  }

 private:
  Confidence confidence_;
  bool by_popularity_;
  const Histories* log_ = nullptr;
};

}  // namespace

std::unique_ptr<Ranker> MakePopular(Spec& /*spec*/) { return std::make_unique<Popular>(); }
std::unique_ptr<Ranker> MakeHistory(Spec& spec) { return std::make_unique<History>(spec); }

}  // namespace longtail
