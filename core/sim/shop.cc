#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/top_items.h"
#include "core/sim/world.h"

namespace longtail {
namespace {

constexpr size_t kCategories = 20;
constexpr size_t kSegments = 6;
constexpr float kBaseChance = 0.0022F;  // Puts a good list's click rate near 1%.
constexpr uint64_t kRoundsPerReplacement = 400;
constexpr size_t kScoredCandidates = 200;

// A shop with lists of ten. An item's chance is its quality times the shopper's taste for its
// category. Tastes follow a segment, which the context tells, and drift. Items come and go.
// Shoppers also browse and buy by themselves.
class Shop : public World {
 public:
  Shop(Spec& spec, uint64_t seed)
      : random_(seed),
        bots_(spec.Number("bots", 0, 0, 0.9)),
        scored_(spec.Choice<2>("scored", {"no", "yes"}) == 1),
        score_error_(spec.Number("error", 0, 0, 3)),
        shelves_(spec.Count("items", 1000, 20, limits::kBatch)),
        shoppers_(spec.Count("users", 2000, 1, 1'000'000)) {
    for (auto& leaning : segments_) {
      for (float& value : leaning) value = static_cast<float>(0.5 * random_.Normal());
    }
    for (size_t user = 0; user < shoppers_.size(); ++user) {
      for (size_t category = 0; category < kCategories; ++category) DrawTaste(user, category);
    }
  }

  Rules rules() const override {
    return {.rounds = 100'000, .pace = 5 * kSecond, .click_delay = kMinute};
  }

  void Stage(Scene& scene) override {
    Visit& visit = *scene.visit;
    if (visit.round == 0) {
      for (Good& good : shelves_) Restock(good, scene);
    } else if (visit.round % kRoundsPerReplacement == 0) {
      Good& good = shelves_[random_.Below(shelves_.size())];
      scene.departures.push_back(good.item);
      Restock(good, scene);
    }
    scene.counts = !random_.Chance(bots_);
    const uint32_t user = scene.counts ? random_.Below(shoppers_.size()) : shoppers_.size();
    visit.user = UserIndex{user};
    visit.count = 10;
    visit.x = OneHot(user % kSegments, kSegments);
    visit.context = {{"segment", absl::StrCat("segment-", user % kSegments)}};
    if (scene.counts) {
      Browse(user, scene);
    } else {
      Crawl(scene);
    }
    if (scored_) Score(scene);
  }

 private:
  struct Good {
    ItemIndex item{};
    size_t category = 0;
    float quality = 1;
    float misjudgment = 1;  // The factor by which the shop's own model is wrong about it.
  };

  void DrawTaste(size_t user, size_t category) {
    shoppers_[user][category] = std::exp(segments_[user % kSegments][category] +
                                         static_cast<float>(0.7 * random_.Normal()));
  }

  void Restock(Good& good, Scene& scene) {
    good = {ItemIndex{next_item_++}, random_.Below(kCategories),
            static_cast<float>(std::exp(0.5 * random_.Normal())),
            static_cast<float>(std::exp(score_error_ * random_.Normal()))};
    scene.arrivals.push_back({good.item,
                              OneHot(good.category, kCategories),
                              {{"category", absl::StrCat("category-", good.category)}}});
  }

  void Browse(uint32_t user, Scene& scene) {
    if (random_.Chance(0.1)) DrawTaste(user, random_.Below(kCategories));
    for (const Good& good : shelves_) {
      scene.chances.push_back(
          {good.item, std::min(0.5F, kBaseChance * good.quality * shoppers_[user][good.category])});
    }
    if (!random_.Chance(0.5)) return;
    const ItemIndex item = DrawByChance(scene.chances, random_);
    scene.unprompted.push_back({scene.visit, item, scene.visit->time, Behavior::kView});
    if (random_.Chance(0.1)) {
      scene.unprompted.push_back(
          {scene.visit, item, scene.visit->time + kMinute, Behavior::kPurchase});
    }
  }

  // The bot clicks on the worst goods wherever it sees them, and views them by itself too.
  void Crawl(Scene& scene) {
    for (const Good& good : shelves_) {
      scene.chances.push_back({good.item, good.quality < 0.5F ? 1 : 1e-6F});
    }
    scene.unprompted.push_back(
        {scene.visit, DrawByChance(scene.chances, random_), scene.visit->time, Behavior::kView});
  }

  // The shop has a model of its own, and offers what that thinks best.
  void Score(Scene& scene) const {
    TopItems best(kScoredCandidates);
    for (uint32_t shelf = 0; shelf < shelves_.size(); ++shelf) {
      best.Offer(ItemIndex{shelf}, scene.chances[shelf].score * shelves_[shelf].misjudgment);
    }
    std::vector<ScoredItem> offered;
    for (const auto [shelf, score] : std::move(best).Take()) {
      offered.push_back(scene.chances[Raw(shelf)]);
      scene.visit->candidates.push_back(offered.back().item);
      scene.visit->scores.push_back(score);
    }
    scene.chances = std::move(offered);
  }

  Random random_;
  double bots_;
  bool scored_;
  double score_error_;
  std::vector<Good> shelves_;
  std::vector<std::array<float, kCategories>> shoppers_;
  std::array<std::array<float, kCategories>, kSegments> segments_{};
  uint32_t next_item_ = 0;
};

}  // namespace

std::unique_ptr<World> MakeShop(Spec& spec, uint64_t seed) {
  return std::make_unique<Shop>(spec, seed);
}

}  // namespace longtail
