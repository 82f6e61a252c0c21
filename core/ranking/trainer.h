#pragma once

#include <stop_token>

#include "core/base/rows.h"
#include "core/embedding/ebprc.h"
#include "core/history/goal.h"
#include "core/history/histories.h"
#include "core/ranking/blend_fit.h"
#include "core/ranking/holdout.h"
#include "core/ranking/model.h"

namespace longtail {

// What training needs of the catalogue and the settings.
struct Inventory {
  Behavior GoalFor(const Histories& log) const { return goal.value_or(Goal(log)); }

  std::optional<Behavior> goal;
  Rows<uint64_t> traits;             // A row of TraitHashes for each item.
  ItemSet current;                   // The items that can be retrieved now.
  std::deque<ItemIndex> arrivals;    // As the catalogue has them.
  std::vector<ItemIndex> forgotten;  // Indices that wait for new items.
};

// Owns the working copy of a model, and improves it at three speeds. Not thread-safe.
// A pass that `stop` cuts short must be followed by a Restart.
class Trainer {
 public:
  explicit Trainer(uint64_t seed = 1, Model start = {}, RunBoth run_both = nullptr);

  // Trains from nothing. The sources learn the log stage by stage, and answer questions about the
  // next stage on the way; the blend is fitted on those answers, so it sees no leak.
  void Refit(const Histories& log, const Inventory& inventory, const std::stop_token& stop = {});

  // Brings the sources up to date with the log, and keeps the blend.
  void Refresh(const Histories& log, const Inventory& inventory, const std::stop_token& stop = {});

  // Rebuilds only what is quickly derived, and so is not stored: weights, trends, traits and
  // baskets.
  void Derive(const Histories& log, const Inventory& inventory);

  // Learns from a user's new actions on these items, given their profile with those in it.
  void Learn(UserIndex user, std::span<const ItemIndex> items, const Profile& profile);

  void Describe(const Inventory& inventory);

  // The model as it stands.
  Model Publish();

  // Drops the working copy, and carries on from this model.
  void Restart(Model model);

  const Confidence& confidence() const { return model_.sources.confidence; }

 private:
  // The cells that were last published, and the items that have been learned about since.
  struct Search {
    Cells cells;
    std::vector<ItemIndex> moved;
  };

  Preferences Survey(const Histories& log, const Inventory& inventory);
  void Pass(const Histories& log, const Inventory& inventory, size_t epochs,
            const std::stop_token& stop);
  void Teach(const Holdout& holdout, const Timeline& timeline, Random& random,
             std::vector<Lesson>& lessons, const std::stop_token& stop);

  EbprcOptions options_;
  Ebprc ebprc_;
  Model model_;
  std::optional<Search> search_;  // Unset once a pass has moved every vector.
};

}  // namespace longtail
