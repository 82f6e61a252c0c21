#include "core/engine/local_engine.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

using enum Behavior;

class Engine : public testing::Test {
 protected:
  void Send(Change change) { ASSERT_TRUE(engine_.Apply(std::move(change), now_ += kSecond).ok()); }
  void Send(const Event& event) { Send(EventBatch{{event}}); }
  Decision Ask(const Query& query) { return *engine_.Recommend(query, now_ += kSecond); }
  std::vector<std::string> Greedy(const std::string& user, size_t count = 10) {
    return ItemIds(
        Ask({.visitor = {user}, .count = count, .policy = Policy::kGreedy, .dry_run = true}));
  }
  Scenario Stats() { return *engine_.tenant().scenarios.FindOrEmpty(kDefaultName)->Read(); }

  // Each user takes items of one of ten groups of forty.
  void SendGroups(Behavior behavior, int visits, int items_each) {
    Random random(1);
    for (int visit = 0; visit < visits; ++visit) {
      EventBatch batch;
      for (int user = 0; user < 300; ++user) {
        batch.events.push_back(
            Did(absl::StrCat("u", user),
                absl::StrCat(user % 10, "-", (user + random.Below(items_each)) % 40), behavior));
      }
      now_ += kDay;
      Send(std::move(batch));
    }
    engine_.Train(now_);
  }

  LocalEngine engine_{1};
  Micros now_ = kStart;
};

TEST_F(Engine, AnEmptyTenantGivesAnEmptyList) { EXPECT_THAT(Greedy("ann"), IsEmpty()); }

TEST_F(Engine, AStrangerGetsWhatIsTrendingBeforeAnyTraining) {
  Send(Did("a", "dull", kView));
  for (const char* user : {"a", "b", "c"}) Send(Did(user, "hot", kView));
  EXPECT_THAT(Greedy("stranger"), ElementsAre("hot", "dull"));
}

TEST_F(Engine, OneEventLeadsANewUserToItsGroup) {
  SendGroups(kPurchase, 6, 40);
  Send(Did("new", "7-3", kPurchase));
  const std::vector<std::string> list = Greedy("new");
  EXPECT_THAT(list, Not(Contains("7-3")));
  EXPECT_THAT(list, Contains(testing::StartsWith("7-")).Times(testing::Ge(9)));
}

TEST_F(Engine, WhatWasBoughtComesBackWherePeopleRepeat) {
  SendGroups(kPurchase, 6, 2);
  EXPECT_THAT(Greedy("u0", 2), UnorderedElementsAre("0-0", "0-1"));
  EXPECT_THAT(ItemIds(Ask({.visitor = {"u0"}, .allow_repeats = false})), Not(Contains("0-0")));
}

TEST_F(Engine, WithOnlyClicksWhatWasReadIsLeftOut) {
  SendGroups(kClick, 4, 40);
  Send(Did("u1", "1-5", kClick));
  const std::vector<std::string> list = Greedy("u1", 20);
  EXPECT_THAT(list, Not(Contains("1-5")));
  EXPECT_THAT(list, Contains(testing::StartsWith("1-")).Times(testing::Ge(18)));
}

TEST_F(Engine, ANewItemInheritsFromItsAttributes) {
  ItemUpserts upserts;
  for (int item = 0; item < 400; ++item) {
    upserts.items.push_back(
        {absl::StrCat(item / 40, "-", item % 40), {{"group", absl::StrCat("g", item / 40)}}});
  }
  upserts.items.push_back({"new-2", {{"group", "g2"}}});
  upserts.items.push_back({"new-5", {{"group", "g5"}}});
  Send(upserts);
  SendGroups(kClick, 6, 40);
  const auto first = [&](const std::string& user) {
    return Ask({.visitor = {user}, .candidate_ids = {"new-2", "new-5"}, .policy = Policy::kGreedy})
        .slots[0]
        .item_id;
  };
  EXPECT_EQ(first("u2"), "new-2");
  EXPECT_EQ(first("u5"), "new-5");
}

TEST_F(Engine, AShowingEarnsItsLargestRewardOnce) {
  Send(Did("bob", "tea", kView));
  const Decision decision = Ask({.visitor = {"ann"}});
  Send(Did("ann", "tea", kImpression));
  EXPECT_EQ(Stats().rewarded_impressions, 0);
  Send(Did("ann", "tea", kClick));
  Send(Event{.behavior = kPurchase, .recommendation_id = decision.id});
  Send(Did("ann", "tea", kCart));
  EXPECT_EQ(Stats().rewarded_impressions, 1);
  EXPECT_EQ(Stats().reward, 4);
}

TEST_F(Engine, PastTheWindowOnlyAnEventThatNamesItsListIsCredited) {
  Send(Did("bob", "tea", kView));
  const Decision decision = Ask({.visitor = {"ann"}});
  now_ += kDay;
  Send(Did("ann", "tea", kClick));
  EXPECT_EQ(Stats().reward, 0);
  Send(Event{.recommendation_id = decision.id, .reward = 0.5});
  EXPECT_EQ(Stats().reward, 0.5);
  Send(Event{.recommendation_id = "unknown", .reward = 1});
  EXPECT_EQ(engine_.tenant().counters.Read()->unmatched_rewards, 1);
}

TEST_F(Engine, SilenceTeachesTheBanditNothing) {
  SendGroups(kPurchase, 3, 40);
  const std::vector<std::string> before = Greedy("u3");
  for (int i = 0; i < 200; ++i) Ask({.visitor = {"u3"}});
  EXPECT_EQ(Stats().bandit.arms.size(), 0);
  EXPECT_EQ(Greedy("u3"), before);
}

TEST_F(Engine, CandidatesNeverEnterOtherLists) {
  Send(Did("bob", "tea", kView));
  const Decision offer = Ask({.visitor = {"ann"}, .count = 1, .candidate_ids = {"banner"}});
  Send(Event{.behavior = kClick, .recommendation_id = offer.id});
  EXPECT_EQ(Stats().rewarded_impressions, 1);
  EXPECT_THAT(Greedy("cat"), ElementsAre("tea"));
}

TEST_F(Engine, ACandidateThatWasBoughtIsNotOfferedAgain) {
  const Query query{.visitor = {"ann"}, .candidate_ids = {"tea", "pot"}};
  Ask(query);
  Send(Did("ann", "tea", kPurchase));
  EXPECT_THAT(ItemIds(Ask(query)), ElementsAre("pot"));
  EXPECT_THAT(Greedy("bob"), IsEmpty());
}

TEST_F(Engine, ArmsLearnAStringContextFromClicksAlone) {
  Random random(2);
  int late_clicks = 0;
  for (int round = 0; round < 1000; ++round) {
    const std::string wanted(1, static_cast<char>('a' + random.Below(3)));
    const Decision decision =
        Ask({.count = 1,
             .context = {{"likes", wanted}, {"noise", round % 50 == 0 ? 1e18 : random.Normal()}},
             .candidate_ids = {"a", "b", "c"}});
    if (decision.slots[0].item_id != wanted) continue;
    Send(Event{.behavior = kClick, .recommendation_id = decision.id});
    late_clicks += round >= 500 ? 1 : 0;
  }
  EXPECT_GT(late_clicks, 475);
}

TEST_F(Engine, LoggingInJoinsTheSessionToTheUser) {
  SendGroups(kPurchase, 6, 40);
  Send(Event{.visitor = {.session_id = "s"}, .item_id = "4-1", .behavior = kPurchase});
  EXPECT_THAT(Ask({.visitor = {"ann", "s"}, .policy = Policy::kGreedy}).slots[0].item_id,
              testing::StartsWith("4-"));
  EXPECT_THAT(Greedy("ann", 400), Not(Contains("4-1")));
}

}  // namespace
}  // namespace longtail
