#include "core/ranking/trainer.h"

#include <algorithm>
#include <cmath>

#include "core/ranking/signals.h"
#include "core/ranking/similar.h"

namespace longtail {
namespace {

// Epochs from a random start. A small log needs more of them to get enough steps.
size_t EpochsFor(const Histories& log) {
  constexpr size_t kSteps = 4'000'000;
  return std::clamp<size_t>(kSteps / (TotalInterest(log) + 1), 8, 60);
}

// Keeps a question's answers, and a sample of its other candidates: as many of the user's own items
// as of the rest, since the answer is so often among the former.
std::optional<Lesson> Sample(const Question& question, const Retrieval& retrieval,
                             std::span<const ItemIndex> candidates, const Matrix& signals,
                             Random& random) {
  constexpr size_t kPerGroup = 24;
  std::array<std::vector<size_t>, 3> groups;  // Answers, own items, others.
  for (size_t c = 0; c < candidates.size(); ++c) {
    const bool answer = std::ranges::binary_search(question.answers, candidates[c]);
    const size_t wrong = retrieval.Own(candidates[c]) != nullptr ? 1 : 2;
    groups[answer ? 0 : wrong].push_back(c);
  }
  if (groups[0].empty()) return std::nullopt;
  Lesson lesson{.answers = std::min(kPerGroup, groups[0].size()), .user = question.user};
  std::vector<size_t> rows;
  for (std::vector<size_t>& group : groups) {
    const size_t kept = std::min(kPerGroup, group.size());
    random.Shuffle(group);
    for (size_t i = 0; i < kept; ++i) {
      rows.push_back(group[i]);
      lesson.offsets.push_back(
          std::log(static_cast<float>(group.size()) / static_cast<float>(kept)));
    }
  }
  lesson.signals = Matrix(rows.size(), kSignals);
  for (size_t i = 0; i < rows.size(); ++i) {
    std::ranges::copy(signals[rows[i]], lesson.signals[i].begin());
  }
  return lesson;
}

}  // namespace

Trainer::Trainer(uint64_t seed, Model start, RunBoth run_both)
    : options_{.seed = seed, .run_both = std::move(run_both)},
      ebprc_(options_),
      model_(std::move(start)) {
  const Matrix& items = model_.sources.embeddings->index.vectors();
  if (items.rows() == 0) return;
  ebprc_.factors().items = items;
  ebprc_.Grow(0, items.rows());
}

// The whole trainer is replaced, so that nothing which indexes the old tables can outlive them.
void Trainer::Restart(Model model) {
  *this = Trainer(options_.seed, std::move(model), options_.run_both);
}

void Trainer::Refit(const Histories& log, const Inventory& inventory, const std::stop_token& stop) {
  Random random(options_.seed);
  Restart({});
  const size_t first_epochs = EpochsFor(log);
  size_t epochs = first_epochs;
  std::vector<Lesson> lessons;
  ForEachHoldout(log, inventory.GoalFor(log), random, [&](const Holdout& holdout) {
    if (stop.stop_requested()) return;
    Pass(holdout.visible, inventory, std::exchange(epochs, first_epochs / 4), stop);
    Teach(holdout, log.timeline(), random, lessons, stop);
  });
  if (stop.stop_requested()) return;
  model_.blend = FitBlend(std::move(lessons), options_.seed, stop);
  Pass(log, inventory, epochs, stop);
  model_.sources.baskets = BuildBaskets(log, model_.sources.goal, stop);
}

void Trainer::Refresh(const Histories& log, const Inventory& inventory,
                      const std::stop_token& stop) {
  Pass(log, inventory, 1, stop);
  model_.sources.baskets = BuildBaskets(log, model_.sources.goal, stop);
}

void Trainer::Derive(const Histories& log, const Inventory& inventory) {
  Survey(log, inventory);
  model_.sources.baskets = BuildBaskets(log, model_.sources.goal, {});
}

void Trainer::Learn(UserIndex user, std::span<const ItemIndex> items, const Profile& profile) {
  if (profile.items.empty()) return;  // Erased since.
  Preferences preferences;
  preferences.Append(profile);
  ebprc_.Grow(Raw(user) + 1, Raw(preferences.touched[0].back().item) + 1);
  for (const ItemIndex item : items) {
    const auto own = std::ranges::find(profile.items, item, &Affinity::item);
    if (own == profile.items.end()) continue;
    ebprc_.Learn(user, item, preferences.touched[0]);
    if (search_) search_->moved.push_back(item);
    if (own->confidence > 0 && own->Reached(Behavior::kView) == 1) {
      model_.sources.neighbors.Learn(item, preferences.liked[0]);
    }
  }
}

void Trainer::Describe(const Inventory& inventory) {
  model_.sources.traits = std::make_shared<Traits>(inventory.traits, *model_.sources.trends,
                                                   inventory.current, inventory.arrivals);
}

Model Trainer::Publish() {
  if (search_ && search_->moved.empty()) return model_;
  const Matrix& items = ebprc_.factors().items;
  if (!search_) search_ = {GroupForSearch(items, options_.seed)};
  search_->cells.Place(items, std::exchange(search_->moved, {}));
  model_.sources.embeddings = std::make_shared<Embeddings>(items, search_->cells);
  return model_;
}

Preferences Trainer::Survey(const Histories& log, const Inventory& inventory) {
  Sources& sources = model_.sources;
  sources.confidence.weights = ServedWeights(log);
  sources.goal = inventory.GoalFor(log);
  sources.browses = TotalInterest(log) > 2 * log.totals()[Raw(sources.goal)];
  Preferences preferences;
  auto trends = std::make_shared<Trends>(log);
  const Behavior consuming = std::max(sources.goal, Consuming(log));
  for (uint32_t user = 0; user < log.users(); ++user) {
    const Profile profile = Summarize(log.Of(UserIndex{user}), sources.confidence, log.timeline(),
                                      log.timeline().latest());
    preferences.Append(profile);
    trends->Add(profile, sources.goal, consuming);
  }
  trends->Finish(log, sources.goal);
  sources.trends = std::move(trends);
  Describe(inventory);
  return preferences;
}

void Trainer::Pass(const Histories& log, const Inventory& inventory, size_t epochs,
                   const std::stop_token& stop) {
  const Preferences preferences = Survey(log, inventory);
  ebprc_.Grow(log.users(), log.items());
  ebprc_.Train(preferences, epochs, stop);
  for (const ItemIndex item : inventory.forgotten) ebprc_.factors().Clear(item);
  search_.reset();
  model_.sources.neighbors = Neighbors::Build(preferences.liked, log.items(), stop);
}

void Trainer::Teach(const Holdout& holdout, const Timeline& timeline, Random& random,
                    std::vector<Lesson>& lessons, const std::stop_token& stop) {
  const Sources sources = Publish().sources;
  // That an item has an index tells that it will have events, so only those with some are eligible.
  ItemSet known;
  for (const ItemIndex item : sources.trends->hottest_first()) {
    if ((*sources.trends)[item].interest > 0) known.Insert(item);
  }
  for (const Question& question : holdout.questions) {
    if (stop.stop_requested()) return;
    const Profile profile = Summarize(question.history, sources.confidence, timeline, question.now);
    const Retrieval retrieval(sources, profile);
    Haul haul{.eligible = known};
    retrieval.Collect(0, haul);
    const std::vector<ItemIndex>& candidates = haul.items;
    const Matrix signals =
        ComputeSignals(retrieval, candidates, TalliesOf(candidates, holdout.visible));
    if (auto lesson = Sample(question, retrieval, candidates, signals, random)) {
      lessons.push_back(*std::move(lesson));
    }
  }
}

}  // namespace longtail
