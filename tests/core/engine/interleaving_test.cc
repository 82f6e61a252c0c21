// Runs the fold, each kind of training step and requests in random orders. The bounds checks, and
// AddressSanitizer, stop any step that meets state from before a refit, a sweep or a restart.
#include <cmath>
#include <ranges>
#include <set>

#include "core/engine/fold.h"
#include "core/engine/learner.h"
#include "core/engine/memory_ledger.h"
#include "core/engine/recommend.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

// A shop whose catalogue starts at a given size, and which keeps its own list of what is on sale.
class ChurningShop {
 public:
  ChurningShop(size_t items, uint64_t seed) : first_items_(items), random_(seed) { Open(); }

  void TakeRandomStep() {
    static constexpr std::array kSteps = {
        &ChurningShop::Import,   &ChurningShop::Import,   &ChurningShop::Absorb,
        &ChurningShop::Absorb,   &ChurningShop::Publish,  &ChurningShop::Refit,
        &ChurningShop::Refresh,  &ChurningShop::CutShort, &ChurningShop::Retire,
        &ChurningShop::PassDays, &ChurningShop::Restart,  &ChurningShop::MaybeReopen};
    (this->*kSteps[random_.Below(kSteps.size())])();
    CheckList();
  }

  // New items come last, so that a holdout, which is an earlier part of the log, lacks them.
  void Import() { Stock(1 + (first_items_ / 20)); }
  void Absorb() { learner_->Absorb(); }
  void Refit() { learner_->Refit(now_); }

  void CheckList() {
    Query query{.visitor = {AnyUser()}, .count = 1 + random_.Below(40), .allow_repeats = true};
    size_t eligible = on_sale_.size();
    if (random_.Chance(0.3)) {
      query.filter = {.kind = Filter::Kind::kAnyValue, .attribute = "odd", .values = {true}};
      eligible = std::ranges::count_if(on_sale_, [](size_t item) { return item % 2 == 1; });
    } else if (random_.Chance(0.3)) {
      query.similar_to = {std::to_string(AnyItem())};
      --eligible;
    }
    const Decision list = *Recommend(tenants_, "shop", query, now_, random_.Next());
    std::set<size_t> shown;
    for (const Slot& slot : list.slots) {
      shown.insert(std::stoul(slot.item_id));
      EXPECT_TRUE(std::isfinite(slot.score));
    }
    EXPECT_EQ(shown.size(), std::min(query.count, eligible));
    EXPECT_TRUE(std::ranges::includes(on_sale_, shown));
    Send(list);
  }

 private:
  void Open() {
    on_sale_.clear();
    Stock(first_items_);
    learner_.emplace(*(tenant_ = tenants_.Find("shop")));
  }

  void Stock(size_t count) {
    ItemUpserts upserts;
    EventBatch batch;
    for (const size_t item : std::views::iota(next_item_, next_item_ + count)) {
      upserts.items.push_back({std::to_string(item), {{"odd", item % 2 == 1}}});
      on_sale_.push_back(item);
      for (const size_t bought : {item, AnyItem()}) {
        batch.events.push_back(Did(AnyUser(), std::to_string(bought), Behavior::kPurchase));
        batch.events.back().time = now_ += kMinute;
      }
    }
    next_item_ += count;
    Send(std::move(upserts));
    Send(std::move(batch));
  }

  void Publish() { learner_->Publish(now_); }
  void Refresh() { learner_->Refresh(now_); }

  // What follows a pass that was stopped must not trip over its remains.
  void CutShort() {
    const std::stop_source stop;
    stop.request_stop();
    random_.Chance(0.5) ? learner_->Refit(now_, stop.get_token())
                        : learner_->Refresh(now_, stop.get_token());
  }

  void Retire() {
    ItemDeletions deletions;
    for (size_t left = on_sale_.size() / 10; left > 0; --left) {
      const size_t item = AnyItem();
      deletions.item_ids.push_back(std::to_string(item));
      std::erase(on_sale_, item);
    }
    Send(std::move(deletions));
    Send(UserDeletion{{AnyUser()}});
  }

  // Long enough for retired items to be forgotten, and their indices to be free.
  void PassDays() {
    for (int day = 0; day < 4; ++day) {
      Retire();
      now_ += kDay;
      Send(Sweep{.kept = 0, .item_days = 1, .session_days = 1, .tombstone_days = 1});
    }
  }

  void Restart() { learner_.emplace(*tenant_).Derive(now_); }

  void MaybeReopen() {
    if (random_.Chance(0.7)) return;
    const Decision late = *Recommend(tenants_, "shop", {}, now_, 1);
    Send(TenantDeletion{});
    Open();
    Send(late);
  }

  void Send(Change change) {
    ASSERT_TRUE(Fold({"shop", std::move(change), ++now_}, tenants_, ledger_).ok());
  }
  std::string AnyUser() { return absl::StrCat("user-", random_.Below(20 + (first_items_ / 50))); }
  size_t AnyItem() { return on_sale_[random_.Below(on_sale_.size())]; }

  size_t first_items_;
  Random random_;
  Micros now_ = kStart;
  Tenants tenants_;
  MemoryLedger ledger_;
  std::shared_ptr<Tenant> tenant_;
  std::optional<Learner> learner_;
  std::vector<size_t> on_sale_;  // Sorted.
  size_t next_item_ = 0;
};

TEST(Refits, ForgetWhatWasLearnedStepByStepBefore) {
  ChurningShop shop(16'000, 1);
  shop.Import();
  shop.Absorb();
  shop.Refit();
  shop.CheckList();
}

// The sizes lie on both sides of 256 eligible items (all are ranked), of 2,000 matches (a filter is
// kept as a set), and of 4,096 items (cells, and the most arrivals), which a holdout reaches later.
class Interleaving : public testing::TestWithParam<size_t> {};

TEST_P(Interleaving, KeepsListsFullAndOnSale) {
  for (uint64_t seed = 1; seed <= (GetParam() < 1000 ? 4 : 1); ++seed) {
    SCOPED_TRACE(seed);
    ChurningShop shop(GetParam(), seed + GetParam());
    for (int step = 0; step < 40; ++step) shop.TakeRandomStep();
  }
}

INSTANTIATE_TEST_SUITE_P(Catalogs, Interleaving,
                         testing::Values(20, 240, 300, 3'900, 4'200, 16'000),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace longtail
