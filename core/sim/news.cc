#include <cmath>
#include <deque>

#include "core/sim/world.h"

namespace longtail {
namespace {

constexpr size_t kSections = 6;
constexpr float kReadingChance = 0.006F;  // Puts a good list's click rate near 1%.
constexpr float kSameSection = 4;

// A news site with anonymous readers and lists of five. An article lives a day, and loses half its
// appeal in about eight hours. Readers favour the section that they are in, which the context
// tells. A few find articles by themselves.
class News : public World {
 public:
  News(Spec& spec, uint64_t seed)
      : random_(seed),
        gap_(kDay / static_cast<Micros>(spec.Count("items", 100, 10, limits::kBatch))) {}

  Rules rules() const override { return {.rounds = 300'000, .click_delay = 10 * kSecond}; }

  void Stage(Scene& scene) override {
    Visit& visit = *scene.visit;
    if (visit.round == 0) next_birth_ = visit.time - kDay + gap_;
    for (; next_birth_ <= visit.time; next_birth_ += gap_) {
      const Article& article =
          articles_.emplace_back(ItemIndex{next_item_++}, random_.Below(kSections),
                                 static_cast<float>(std::exp(0.7 * random_.Normal())), next_birth_);
      scene.arrivals.push_back(
          {article.item, OneHot(article.section, kSections), {Section(article.section)}});
    }
    for (; articles_.front().birth + kDay <= visit.time; articles_.pop_front()) {
      scene.departures.push_back(articles_.front().item);
    }

    const size_t section = random_.Below(kSections);
    visit.count = 5;
    visit.x = OneHot(section, kSections);
    visit.context = {Section(section)};
    for (const Article& article : articles_) {
      const float appeal = article.quality * std::exp(-2 * InDays(visit.time - article.birth));
      scene.chances.push_back(
          {article.item, std::min(0.5F, kReadingChance * appeal *
                                            (article.section == section ? kSameSection : 1) / 2)});
    }
    if (random_.Chance(0.05)) {
      scene.unprompted.push_back({scene.visit, DrawByChance(scene.chances, random_), visit.time});
    }
  }

 private:
  struct Article {
    ItemIndex item;
    size_t section;
    float quality;
    Micros birth;
  };

  static Attribute Section(size_t section) {
    return {"section", absl::StrCat("section-", section)};
  }

  Random random_;
  Micros gap_;
  Micros next_birth_ = 0;
  std::deque<Article> articles_;
  uint32_t next_item_ = 0;
};

}  // namespace

std::unique_ptr<World> MakeNews(Spec& spec, uint64_t seed) {
  return std::make_unique<News>(spec, seed);
}

}  // namespace longtail
