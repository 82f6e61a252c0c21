#include "core/engine/fold.h"
#include "core/engine/memory_ledger.h"
#include "core/engine/recommend.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

// Records as replicas send them, so that a list can reach the log after its clicks.
class EarlyClicks : public testing::Test {
 protected:
  EarlyClicks() { Log(EventBatch{{Did("bob", "tea", Behavior::kView)}}); }

  void Log(Change change, Micros made = 0) {
    now_ += kSecond;
    ASSERT_TRUE(
        Fold({"shop", std::move(change), now_, made == 0 ? now_ : made}, tenants_, ledger_).ok());
  }

  // Returns a way to log it later.
  std::function<void()> Serve(Query query) {
    query.visitor = {"ann"};
    query.count = 1;
    query.recommendation_id = "list";
    return [this, served = now_, decision = *Recommend(tenants_, "shop", query, now_, 1)] {
      Log(decision, served);
    };
  }

  const Tenant& shop() const { return *tenants_.Find("shop"); }
  double Earned() const { return shop().scenarios.FindOrEmpty(kDefaultName)->Read()->reward; }

  Tenants tenants_;
  MemoryLedger ledger_;
  Micros now_ = kStart;
};

TEST_F(EarlyClicks, AreCreditedOnceWhenTheirListArrives) {
  const auto log_list = Serve({});
  Log(EventBatch{{Did("ann", "tea", Behavior::kClick),
                  {.behavior = Behavior::kPurchase, .recommendation_id = "list"}}});
  log_list();
  EXPECT_EQ(Earned(), 4);
  Log(EventBatch{{Did("ann", "tea", Behavior::kCart)}});
  EXPECT_EQ(Earned(), 4);
  EXPECT_EQ(shop().histories.Read()->Of(*shop().users.Read()->Find("uann")).size(), 3);
  EXPECT_EQ(shop().counters.Read()->unmatched_rewards, 0);
}

TEST_F(EarlyClicks, WhatCameBeforeTheListWasServedEarnsItNothing) {
  Log(EventBatch{{Did("ann", "tea", Behavior::kView)}});
  Serve({.allow_repeats = true})();
  EXPECT_EQ(shop().scenarios.Find(kDefaultName)->Read()->impressions, 1);
  EXPECT_EQ(Earned(), 0);
}

TEST_F(EarlyClicks, ACandidateStaysOutOfTheCatalog) {
  const auto log_list = Serve({.candidate_ids = {"banner"}});
  Log(EventBatch{{{.visitor = {"ann"},
                   .item_id = "banner",
                   .behavior = Behavior::kClick,
                   .recommendation_id = "list"}}});
  log_list();
  EXPECT_EQ(Earned(), 1);
  EXPECT_EQ(shop().catalog.Read()->listed(), 1);
}

TEST_F(EarlyClicks, OneWhoseListNeverComesStillJoinsTheHistory) {
  Log(EventBatch{{{.visitor = {"ann"},
                   .item_id = "pot",
                   .behavior = Behavior::kClick,
                   .recommendation_id = "lost"}}});
  now_ += EarlyEvents::kPatience;
  Log(ItemUpserts{});
  EXPECT_EQ(shop().counters.Read()->unmatched_rewards, 1);
  EXPECT_EQ(shop().histories.Read()->Of(*shop().users.Read()->Find("uann")).size(), 1);
}

TEST_F(EarlyClicks, ADeletedUsersAreDropped) {
  Log(EventBatch{{Did("ann", "tea", Behavior::kClick)}});
  Log(UserDeletion{{"ann"}});
  const auto waiting = shop().waiting.Read();
  ASSERT_EQ(waiting->unnamed.by_serial().size(), 1);
  EXPECT_EQ(waiting->unnamed.by_serial().begin()->second.event.visitor.user_id, "bob");
}

}  // namespace
}  // namespace longtail
