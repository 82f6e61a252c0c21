#include "core/embedding/ebprc.h"

#include <algorithm>
#include <cmath>

#include "core/base/prefetch.h"

namespace longtail {
namespace {

// A user's vector stays in cache for this many steps.
constexpr size_t kStepsPerVisit = kDrawnTogether;
constexpr size_t kStepsPerBlock = 512;
constexpr size_t kPrefetched = 128;  // Of a user's items.

// Confidences this close differ only by the moment at which their events were imported.
bool Differ(float a, float b) { return std::abs(a - b) > 1e-3F * (std::abs(a) + std::abs(b)); }

}  // namespace

void Ebprc::Draw(UserIndex user, size_t count, std::span<const ScoredItem> touched,
                 const auto& pick) {
  constexpr int kTries = 4;
  Random random = random_;  // A copy, which can stay in a register.
  std::array<ItemIndex, kDrawnTogether> untouched{};
  count = std::min(count, DrawUntouched(touched, factors_.items.rows(), random, untouched));
  for (size_t n = 0; n < count; ++n) {
    const std::optional<ItemIndex> liked = pick(n, random);
    if (!liked) continue;
    Step& step = steps_.emplace_back();
    step.user = user;
    step.i = *liked;
    step.j = untouched[n];
    for (int tries = 0; rule_.lambda > 0 && tries < kTries; ++tries) {
      const std::array pair = {touched[random.Below(touched.size())],
                               touched[random.Below(touched.size())]};
      if (!Differ(pair[0].score, pair[1].score)) continue;
      const size_t higher = pair[1].score > pair[0].score ? 1 : 0;
      step.p = pair[higher].item;
      step.q = pair[1 - higher].item;
      break;
    }
  }
  random_ = random;
}

void Ebprc::Train(const Preferences& preferences, size_t epochs, const std::stop_token& stop) {
  struct Visit {
    UserIndex user;
    uint32_t steps;
    std::span<const ItemIndex> liked;
    std::span<const ScoredItem> touched;
  };
  std::vector<Visit> visits;
  for (uint32_t user = 0; user < preferences.liked.size(); ++user) {
    for (size_t left = preferences.liked[user].size(); left > 0; left -= visits.back().steps) {
      visits.push_back({UserIndex{user}, static_cast<uint32_t>(std::min(left, kStepsPerVisit)),
                        preferences.liked[user], preferences.touched[user]});
    }
  }
  size_t drawn = 0;  // Visits, in all epochs.
  const auto draw_block = [&](std::vector<Step>& block) {
    for (; drawn < epochs * visits.size() && steps_.size() < kStepsPerBlock; ++drawn) {
      const size_t v = drawn % visits.size();
      if (v == 0) random_.Shuffle(visits);
      const Visit& soon = visits[std::min(v + 2, visits.size() - 1)];
      Prefetch(soon.liked.first(std::min(kPrefetched, soon.liked.size())));
      Prefetch(soon.touched.first(std::min(kPrefetched, soon.touched.size())));
      const Visit& visit = visits[v];
      Draw(visit.user, visit.steps, visit.touched, [&](size_t /*step*/, Random& random) {
        return std::optional(visit.liked[random.Below(visit.liked.size())]);
      });
    }
    Deal(block);
  };

  // Two threads meet once for many blocks. One thread does best to keep its steps in the cache.
  std::vector<std::vector<Step>> present(run_both_ ? 256 : 1);
  std::vector<std::vector<Step>> next = present;
  const auto draw = [&] { std::ranges::for_each(next, draw_block); };
  const auto descend = [&] {
    for (const std::vector<Step>& block : present) Descend(block, rule_, factors_);
  };
  do {
    run_both_ ? run_both_(descend, draw) : (descend(), draw());
    present.swap(next);
  } while (!present[0].empty() && !stop.stop_requested());
}

void Ebprc::Learn(UserIndex user, ItemIndex item, std::span<const ScoredItem> touched) {
  // Half the steps go to the new item. The rest rehearse the user's others, so they are not lost.
  const auto own = std::ranges::lower_bound(touched, item, {}, &ScoredItem::item);
  Draw(user, kStepsPerVisit, touched, [&](size_t step, Random& random) {
    const ScoredItem& liked = step % 2 == 0 ? *own : touched[random.Below(touched.size())];
    return liked.score > 0 ? std::optional(liked.item) : std::nullopt;
  });
  std::vector<Step> block;
  Deal(block);
  Descend(block, rule_, factors_);
}

// Users take turns, so that the steps which are taken together are not one user's.
void Ebprc::Deal(std::vector<Step>& block) {
  block.resize(steps_.size());
  auto next = block.begin();
  for (size_t turn = 0; turn < kStepsPerVisit; ++turn) {
    for (size_t n = turn; n < steps_.size(); n += kStepsPerVisit) *next++ = steps_[n];
  }
  steps_.clear();
}

}  // namespace longtail
