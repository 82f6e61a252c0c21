#include "core/embedding/ebprc.h"

#include <algorithm>
#include <cmath>

namespace longtail {
namespace {

// A user's vector stays in cache for this many steps.
constexpr size_t kStepsPerVisit = 8;
constexpr size_t kStepsPerFlush = 512;

// Confidences this close differ only by the moment at which their events were imported.
bool Differ(float a, float b) { return std::abs(a - b) > 1e-3F * (std::abs(a) + std::abs(b)); }

}  // namespace

void Ebprc::Train(const Preferences& preferences, size_t epochs, const std::stop_token& stop) {
  struct Visit {
    UserIndex user;
    uint32_t steps;
  };
  std::vector<Visit> visits;
  for (uint32_t user = 0; user < preferences.liked.size(); ++user) {
    for (size_t left = preferences.liked[user].size(); left > 0; left -= visits.back().steps) {
      visits.push_back({UserIndex{user}, static_cast<uint32_t>(std::min(left, kStepsPerVisit))});
    }
  }
  for (size_t epoch = 0; epoch < epochs; ++epoch) {
    random_.Shuffle(visits);
    for (const Visit& visit : visits) {
      const auto liked = preferences.liked[Raw(visit.user)];
      const auto touched = preferences.touched[Raw(visit.user)];
      for (uint32_t step = 0; step < visit.steps; ++step) {
        Draw(visit.user, liked[random_.Below(liked.size())], touched);
      }
      if (steps_.size() < kStepsPerFlush) continue;
      Flush();
      if (stop.stop_requested()) return;
    }
  }
  Flush();
}

void Ebprc::Learn(UserIndex user, ItemIndex item, std::span<const ScoredItem> touched) {
  // Half the steps go to the new item. The rest rehearse the user's others, so they are not lost.
  const auto own = std::ranges::lower_bound(touched, item, {}, &ScoredItem::item);
  for (size_t step = 0; step < kStepsPerVisit; ++step) {
    const ScoredItem& liked = step % 2 == 0 ? *own : touched[random_.Below(touched.size())];
    if (liked.score > 0) Draw(user, liked.item, touched);
  }
  Flush();
}

void Ebprc::Draw(UserIndex user, ItemIndex liked, std::span<const ScoredItem> touched) {
  const auto untouched = DrawUntouched(touched, factors_.items.rows(), random_);
  if (!untouched) return;
  Step& step = steps_.emplace_back(Step{.user = user, .i = liked, .j = *untouched});
  constexpr int kTries = 4;
  for (int tries = 0; rule_.lambda > 0 && tries < kTries; ++tries) {
    const ScoredItem& a = touched[random_.Below(touched.size())];
    const ScoredItem& b = touched[random_.Below(touched.size())];
    if (!Differ(a.score, b.score)) continue;
    step.p = a.score > b.score ? a.item : b.item;
    step.q = a.score > b.score ? b.item : a.item;
    return;
  }
}

void Ebprc::Flush() {
  Descend(steps_, rule_, factors_);
  steps_.clear();
}

}  // namespace longtail
