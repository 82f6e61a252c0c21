#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/eval/player.h"

namespace longtail {

// One round of a world: what changed, who came, and what each item is truly worth to them.
struct Scene {
  std::vector<Arrival> arrivals;
  std::vector<ItemIndex> departures;
  std::shared_ptr<Visit> visit;
  std::vector<ScoredItem> chances;   // Of a click in the first slot, for each item on offer.
  std::vector<Reaction> unprompted;  // What the visitor does whatever the list is.
  bool counts = true;                // False for a bot.
};

// Where a simulation takes place. Its scenes depend on its seed alone, so all players meet the
// same visitors. Not thread-safe.
class World {
 public:
  struct Rules {
    uint64_t rounds = 30'000;  // Unless the user says otherwise.
    Micros pace = kSecond;     // Between visits.
    Micros click_delay = 0;    // The median.
    bool bilinear = false;     // Whether a chance is the visit's x times the item's features.
  };

  virtual ~World() = default;
  virtual Rules rules() const = 0;

  // Fills in a scene whose visit has its round and time.
  virtual void Stage(Scene& scene) = 0;
};

// The share of an item's chance that is left in a slot.
inline double Attention(size_t position) {
  return 1 / (1 + (0.25 * static_cast<double>(position)));
}

// A table of numbers or, in a labelled table, of words as well.
struct Sheet {
  std::vector<Attributes> contexts;        // For each row.
  std::vector<std::vector<float>> x;       // The same, scaled for the textbook policies.
  std::vector<std::vector<bool>> rewards;  // For each row and arm.
  bool rows_are_users = false;             // If so they are drawn at random; else met once each.
};

// From a labelled table: the arms are the labels, and only a row's own label is rewarded.
// x is a constant, each number standardised, and each word as a category.
Sheet LabelledSheet(std::vector<Attributes> rows, const std::vector<std::string>& labels);

// From a full matrix of ratings: the first columns are the context, and the others are arms that
// are rewarded above a threshold. x is those columns over the largest rating, and a 1, at length 1.
Sheet RatedSheet(const std::vector<std::vector<double>>& ratings, size_t context_columns,
                 double threshold);

// The sheet must outlive the world. The others read their parameters from the spec.
std::unique_ptr<World> MakeSheetWorld(const Sheet& sheet, uint64_t seed);
std::unique_ptr<World> MakePaperWorld(Spec& spec, uint64_t seed);
std::unique_ptr<World> MakeShop(Spec& spec, uint64_t seed);
std::unique_ptr<World> MakeNews(Spec& spec, uint64_t seed);

// One of the items, in proportion to its chance.
ItemIndex DrawByChance(const std::vector<ScoredItem>& chances, Random& random);

// A constant and one category out of `count`, at length 1.
std::vector<float> OneHot(size_t category, size_t count);

}  // namespace longtail
