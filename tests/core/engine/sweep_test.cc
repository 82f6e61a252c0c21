#include "core/engine/sweep.h"

#include "core/engine/local_engine.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

class Sweeps : public testing::Test {
 protected:
  void Send(Change change) { ASSERT_TRUE(engine_.Apply(std::move(change), now_ += kSecond).ok()); }
  void View(const Visitor& visitor, const std::string& item) {
    Send(EventBatch{{{.visitor = visitor, .item_id = item, .behavior = Behavior::kView}}});
  }
  Decision Ask(const Query& query) { return *engine_.Recommend(query, now_ += kSecond); }

  // Each day brings a session, a deleted item and a deleted user, which push out idle ones.
  void Live(int days) {
    for (int day = 0; day < days; ++day) {
      const std::string id = absl::StrCat("passing-", now_);
      View({.session_id = id}, "staple");
      Send(ItemDeletions{{id}});
      Send(UserDeletion{{id}});
      Rest(1);
    }
  }
  void Rest(int days) {
    for (int day = 0; day < days; ++day) {
      now_ += kDay;
      Send(Sweep{.kept = 0, .item_days = 3, .session_days = 3, .tombstone_days = 20});
    }
  }

  Tenant& tenant() { return engine_.tenant(); }
  std::optional<ItemIndex> Item(const std::string& id) { return tenant().catalog.Read()->Find(id); }
  bool Knows(const Visitor& visitor) {
    return tenant().users.Read()->Find(visitor.Key()).has_value();
  }

  LocalEngine engine_{1};
  Micros now_ = kStart;
};

TEST_F(Sweeps, ANewItemTakesAForgottenOnesIndexAndNothingElseOfIt) {
  Send(ScenarioUpdate{"default", {.rest_after = 1, .rest_for = 100 * kDay}});
  View({"ann"}, "old");
  View({}, "old");
  View({"ann"}, "staple");
  const Decision list = Ask({.visitor = {"bob"}});
  Send(EventBatch{{{.item_id = "staple", .recommendation_id = list.id, .reward = 1}}});
  engine_.Train(now_);
  const ItemIndex index = *Item("old");
  const auto scenario = tenant().scenarios.Find("default");
  ASSERT_NE(scenario->Read()->bandit.arms.Find(index), nullptr);
  Send(ItemDeletions{{"old"}});
  Live(4);
  ASSERT_EQ(Item("old"), std::nullopt);
  engine_.Train(now_);
  Send(ItemUpserts{{{"too-soon"}}});
  Rest(2);

  Send(ItemUpserts{{{"fresh"}}});

  EXPECT_EQ(Item("fresh"), index);
  EXPECT_EQ(Interest(tenant().histories.Read()->Tally(index)), 0);
  EXPECT_EQ(tenant().histories.Read()->Of(UserIndex{0}).size(), 1);
  EXPECT_EQ(tenant().exposure.Read()->Count(index), 0);
  EXPECT_EQ(scenario->Read()->bandit.arms.Find(index), nullptr);
  EXPECT_THAT(scenario->Read()->fatigue.Tired(StableHash("ubob"), 1, 0), IsEmpty());
  EXPECT_THAT(tenant().PinModel()->sources.embeddings->index.vectors()[Raw(index)],
              testing::Each(0));
  EXPECT_THAT(tenant().catalog.Read()->Newest(tenant().catalog.Read()->Retrievable(now_), 2),
              ElementsAre(index, *Item("too-soon")));
}

TEST_F(Sweeps, AForgottenItemStaysDeletedUntilItIsUpserted) {
  Send(ItemDeletions{{"viewed", "offered"}});
  Live(8);
  ASSERT_FALSE(Item("viewed") || Item("offered"));
  View({"ann"}, "viewed");
  EXPECT_THAT(ItemIds(Ask({})), ElementsAre("staple"));
  EXPECT_THAT(ItemIds(Ask({.candidate_ids = {"offered", "other"}})), ElementsAre("other"));
  Send(ItemUpserts{{{"offered"}}});
  EXPECT_THAT(ItemIds(Ask({})), UnorderedElementsAre("staple", "offered"));
}

TEST_F(Sweeps, WhatIsInUseStaysAndWhatIsIdleGoes) {
  View({.session_id = "idle"}, "staple");
  View({"ann", "joined"}, "staple");
  View({.session_id = "busy"}, "staple");
  Send(UserMerge{"guest", "ann"});
  Ask({.candidate_ids = {"daily", "once"}});
  for (int day = 0; day < 10; ++day) {
    Ask({.visitor = {.session_id = "busy"}, .candidate_ids = {"daily"}});
    Live(1);
  }
  EXPECT_FALSE(Knows({.session_id = "idle"}) || Knows({.session_id = "joined"}) || Item("once"));
  EXPECT_TRUE(Knows({.session_id = "busy"}) && Knows({"guest"}) && Item("daily"));
  const UserIndex ann = *tenant().users.Read()->Find("uann");
  EXPECT_THAT(tenant().users.Read()->KeysOf(ann), ElementsAre("uann", "uguest"));
  EXPECT_EQ(tenant().histories.Read()->Of(ann).size(), 1);
}

TEST_F(Sweeps, ATenantThatNothingNewReachesLosesNothing) {
  View({.session_id = "only"}, "gone");
  Send(ItemDeletions{{"gone"}});
  Send(UserDeletion{{"ann"}});
  Rest(50);
  EXPECT_TRUE(Knows({.session_id = "only"}) && Item("gone"));
  EXPECT_TRUE(tenant().users.Read()->IsErased(Visitor{"ann"}, now_));
}

TEST_F(Sweeps, TombstonesLastTheirDays) {
  Send(UserDeletion{{"ann"}});
  Live(19);
  EXPECT_TRUE(tenant().users.Read()->IsErased(Visitor{"ann"}, now_));
  Live(5);
  EXPECT_FALSE(tenant().users.Read()->IsErased(Visitor{"ann"}, now_));
}

TEST_F(Sweeps, OnlyTheFirstOfADayCounts) {
  View({.session_id = "new"}, "staple");
  for (int replica = 0; replica < 5; ++replica) Send(Sweep{});
  EXPECT_EQ(tenant().idleness.Read()->Of("snew"), 1);
}

TEST_F(Sweeps, AListThatASweepOvertakesCountsForItsOwnItem) {
  Ask({.candidate_ids = {"advert"}});
  Live(3);
  Decision late = Ask({.candidate_ids = {"advert"}, .dry_run = true});
  Live(1);
  ASSERT_EQ(Item("advert"), std::nullopt);
  const ItemIndex former = late.slots[0].showing.item;
  Send(std::move(late));
  EXPECT_EQ(tenant().exposure.Read()->Count(*Item("advert")), 1);
  EXPECT_EQ(tenant().exposure.Read()->Count(former), 0);
}

}  // namespace
}  // namespace longtail
