#include "core/engine/learner.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/engine/crowds.h"

namespace longtail {
namespace {

// Copies take the fold's locks for this many rows at a time.
constexpr uint32_t kSlice = 256;

}  // namespace

Learner::Learner(Tenant& tenant, uint64_t seed, RunBoth run_both)
    : tenant_(tenant),
      trainer_(seed, *tenant.PinModel(), std::move(run_both)),
      fitted_actions_(tenant.PinModel()->fitted_actions),
      learned_actions_(tenant.PinModel()->learned_actions) {}

uint64_t Learner::Unfitted() const { return tenant_.counters.Read()->actions - fitted_actions_; }
uint64_t Learner::Unlearned() const { return tenant_.counters.Read()->actions - learned_actions_; }

bool Learner::NeedsRefit() const {
  // Histories are capped, so the log can be much smaller than all that has passed through it.
  const uint64_t kept = TotalInterest(*tenant_.histories.Read());
  return Unfitted() > std::min(fitted_actions_, std::max<uint64_t>(kept, 1000)) / 4;
}

void Learner::Absorb() {
  std::map<UserIndex, std::vector<ItemIndex>> touched;
  const std::vector<Touch> touches = std::exchange(*tenant_.touches.Write(), {});
  for (const Touch& touch : touches) touched[touch.user].push_back(touch.item);
  for (const auto& [user, items] : touched) {
    Profile profile;
    {
      const auto histories = tenant_.histories.Read();
      const Timeline& timeline = histories->timeline();
      profile = Summarize(histories->Of(user), trainer_.confidence(), timeline, timeline.latest());
    }
    trainer_.Learn(user, items, profile);
    absorbed_ = true;
  }
}

bool Learner::HasNews() const {
  return absorbed_ || tenant_.catalog.Read()->edits() != catalog_edits_;
}

void Learner::Refit(Micros now, const std::stop_token& stop) {
  const Histories log = CopyLog();
  trainer_.Refit(log, TakeInventory(now), stop);
  if (stop.stop_requested()) return Abandon();
  fitted_actions_ = learned_actions_ = copied_actions_;
  Publish(now);
}

void Learner::Refresh(Micros now, const std::stop_token& stop) {
  const Histories log = CopyLog();
  trainer_.Refresh(log, TakeInventory(now), stop);
  if (stop.stop_requested()) return Abandon();
  learned_actions_ = copied_actions_;
  Publish(now);
}

void Learner::Derive(Micros now) {
  const Histories log = CopyLog();
  trainer_.Derive(log, TakeInventory(now));
  Publish(now);
}

void Learner::Publish(Micros now) {
  if (tenant_.catalog.Read()->edits() != catalog_edits_) trainer_.Describe(TakeInventory(now));
  auto next = std::make_shared<Model>(trainer_.Publish());
  next->fitted_actions = fitted_actions_;
  next->learned_actions = learned_actions_;
  // The old model is freed here, after the lock is released, unless a request still has it.
  const std::shared_ptr<const Model> old = std::exchange(*tenant_.model.Write(), std::move(next));
  absorbed_ = false;
}

void Learner::Abandon() {
  trainer_.Restart(*tenant_.PinModel());
  catalog_edits_ = 0;
}

Histories Learner::CopyLog() {
  tenant_.touches.Write()->clear();
  copied_actions_ = tenant_.counters.Read()->actions;
  Histories log;
  const size_t users = tenant_.histories.Read()->users();
  const std::vector<UserIndex> crowds = FindCrowds(tenant_);
  std::vector<std::vector<Action>> slice;
  for (uint32_t first = 0; first < users; first += kSlice) {
    slice.assign(std::min<size_t>(kSlice, users - first), {});
    {
      const auto histories = tenant_.histories.Read();
      for (uint32_t i = 0; i < slice.size(); ++i) {
        const auto history = histories->Of(UserIndex{first + i});
        slice[i].assign(history.begin(), history.end());
      }
    }
    for (uint32_t i = 0; i < slice.size(); ++i) {
      const UserIndex user{first + i};
      // What a crowd did says what is popular, and nothing of what goes together.
      if (std::ranges::binary_search(crowds, user)) {
        for (const Action& action : std::exchange(slice[i], {})) log.AddAnonymous(action);
      }
      log.Restore(user, std::move(slice[i]));
    }
  }
  const std::vector anonymous(std::from_range, tenant_.histories.Read()->anonymous());
  for (const Action& action : anonymous) log.AddAnonymous(action);
  return log;
}

Inventory Learner::TakeInventory(Micros now) {
  catalog_edits_ = tenant_.catalog.Read()->edits();
  Inventory inventory{.goal = tenant_.settings.Read()->goal};
  inventory.current = tenant_.catalog.Read()->Retrievable(now);
  inventory.arrivals = tenant_.catalog.Read()->arrivals().value_or(std::deque<ItemIndex>());
  const size_t items = tenant_.catalog.Read()->size();
  for (uint32_t first = 0; first < items; first += kSlice) {
    const auto catalog = tenant_.catalog.Read();
    for (uint32_t item = first; item < std::min<size_t>(items, first + kSlice); ++item) {
      const Catalog::Entry& entry = (*catalog)[ItemIndex{item}];
      inventory.traits.Append(TraitHashes(entry.item.attributes));
      if (entry.standing == Standing::kForgotten) inventory.forgotten.push_back(ItemIndex{item});
    }
  }
  return inventory;
}

}  // namespace longtail
