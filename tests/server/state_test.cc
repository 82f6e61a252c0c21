#include "server/store/state.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "core/base/random.h"
#include "core/base/unique.h"
#include "core/engine/recommend.h"
#include "proto/convert/snapshot.h"
#include "server/log/local_log.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

class StoredState : public testing::Test {
 protected:
  ~StoredState() override {
    state_.reset();
    std::filesystem::remove_all(directory_);
  }

  absl::Status Reopen() {
    state_.reset();
    ASSIGN_OR_RETURN(state_, State::Open({directory_, 1 << 30}));
    return LocalLog(*state_).Replay();
  }

  Outcome Commit(Change change) {
    Outcome outcome;
    const auto done = [&](const absl::StatusOr<Outcome>& own) {
      outcome = own.value_or(Outcome{});
    };
    records_.push_back({"shop", std::move(change), now_ += kSecond});
    LocalLog(*state_).Submit({{records_.back(), done}}, {});
    return outcome;
  }

  // Lists, rewards for them, repeated events, edits, deletions and sweeps.
  void Churn(int rounds) {
    const auto any = [&](const char* kind, size_t count) {
      return absl::StrCat(kind, random_.Below(count));
    };
    for (int round = 0; round < rounds; ++round) {
      const Visitor visitor{random_.Chance(0.7) ? any("user", 30) : "",
                            random_.Chance(0.3) ? any("session", 100) : ""};
      Commit(EventBatch{{{.id = any("event", 500),
                          .visitor = visitor,
                          .item_id = any("item", 40),
                          .behavior = static_cast<Behavior>(random_.Below(5))}}});
      Decision decision =
          *Recommend(state_->tenants(), "shop",
                     {.visitor = visitor, .count = 3, .context = {{"hour", random_.Uniform()}}},
                     now_, random_.Next());
      decision.id = any("list", 1'000'000);
      Commit(decision);
      if (!decision.slots.empty() && random_.Chance(0.4)) {
        Commit(EventBatch{{{.visitor = visitor,
                            .item_id = decision.slots[0].item_id,
                            .behavior = Behavior::kClick,
                            .recommendation_id = random_.Chance(0.5) ? decision.id : ""}}});
      }
      if (random_.Chance(0.1)) {
        Commit(
            ItemUpserts{{{any("item", 40), {{"price", random_.Uniform()}}, random_.Chance(0.2)}}});
      }
      if (random_.Chance(0.1)) {
        Commit(ItemUpdates{{{any("item", 40), {{{"size", any("", 3)}}, {"price"}}, false}}});
        Commit(UserUpdates{{{any("user", 30), {{{"town", any("", 3)}}}}}});
      }
      if (random_.Chance(0.005)) Commit(ScenarioDeletion{"default"});
      if (random_.Chance(0.2)) Commit(ItemDeletions{{any("item", 400)}});
      if (random_.Chance(0.1)) {
        now_ += kDay;
        Commit(Sweep{.kept = 2, .item_days = 8, .session_days = 2, .tombstone_days = 3});
      }
      if (random_.Chance(0.02)) Commit(UserDeletion{{any("user", 300)}});
      if (random_.Chance(0.02)) {
        Commit(UserMerge{any("user", 30), any("user", 30)});
      }
      if (random_.Chance(0.01)) {
        Commit(ScenarioUpdate{"default",
                              {.counts_on_impression = random_.Chance(0.5),
                               .rest_after = 2,
                               .variants = {{{"a"}, {any("b", 2)}}}}});
      }
      if (random_.Chance(0.02)) {
        Commit(ScenarioUpdate{"default", {.budget = random_.Uniform() / 4}});
      }
    }
  }

  std::multiset<std::string> Facts() const {
    stored::Chunk chunk;
    PackTenants(state_->tenants(), [&]() -> stored::Part& { return *chunk.add_parts(); });
    std::multiset<std::string> facts;
    for (const stored::Part& part : chunk.parts()) facts.insert(part.ShortDebugString());
    return facts;
  }

  absl::Status OpenFixture(const char* name) {
    std::filesystem::copy(
        std::filesystem::path(__FILE__).parent_path() / "../faults/formats" / name, directory_,
        std::filesystem::copy_options::recursive);
    return Reopen();
  }

  void Overwrite(Database::Table table, const std::string& key, const std::string& value) {
    state_.reset();
    const auto database = *Database::Open(Database::PathIn(directory_));
    ASSERT_TRUE((*database)->Put({}, (*database)[table], key, value).ok());
  }

  std::string directory_ = testing::TempDir() + UniqueId();
  std::unique_ptr<State> state_;
  Random random_{1};
  Micros now_ = 20'000 * kDay;
  std::vector<Record> records_;
};

TEST_F(StoredState, ReplayAndSnapshotPlusTailGiveTheLiveFacts) {
  ASSERT_TRUE(Reopen().ok());
  Churn(400);
  auto live = Facts();
  ASSERT_GT(live.size(), 100);
  ASSERT_TRUE(Reopen().ok());
  EXPECT_EQ(Facts(), live);

  ASSERT_TRUE(state_->Snapshot().ok());
  Churn(400);
  live = Facts();
  ASSERT_TRUE(Reopen().ok());
  EXPECT_EQ(Facts(), live);
}

TEST_F(StoredState, HowRecordsAreGroupedAndWhereSnapshotsFallChangesNoFact) {
  ASSERT_TRUE(Reopen().ok());
  Churn(600);
  const auto one_by_one = Facts();
  ASSERT_THAT(one_by_one, testing::Contains(testing::StartsWith("item_tombstone")));
  state_.reset();
  std::filesystem::remove_all(directory_);

  ASSERT_TRUE(Reopen().ok());
  std::vector<Submission> group;
  for (const Record& record : records_) {
    group.push_back({record});
    if (&record != &records_.back() && !random_.Chance(0.02)) continue;
    LocalLog(*state_).Submit(std::exchange(group, {}), {});
    if (random_.Chance(0.3)) {
      ASSERT_TRUE(state_->Snapshot().ok() && Reopen().ok());
    }
  }
  EXPECT_EQ(Facts(), one_by_one);
}

TEST_F(StoredState, ARewardFindsADecisionThatTheDiskHasRefused) {
  ASSERT_TRUE(Reopen().ok());
  Commit(ItemUpserts{{{"tea"}}});
  const Decision decision =
      *Recommend(state_->tenants(), "shop", {.recommendation_id = "list"}, now_, 1);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{1, usual.rlim_max};
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const uint64_t accepted = Commit(ItemUpserts{{{"coffee"}}}).accepted;
  setrlimit(RLIMIT_FSIZE, &usual);
  ASSERT_EQ(accepted, 0);

  ASSERT_TRUE(state_->Apply({"shop", decision, ++now_}).ok());
  for (const double reward : {2, 3}) {
    const EventBatch batch{{{.recommendation_id = "list", .reward = reward}}};
    ASSERT_TRUE(state_->Apply({"shop", batch, ++now_}).ok());
  }

  EXPECT_FALSE(state_->Settle().ok());
  EXPECT_EQ(state_->tenants().Find("shop")->scenarios.Find("default")->Read()->reward, 3);
}

TEST_F(StoredState, EventIdsAndTheIndexLeaveTheDiskByTheLogsTimeAndNotTheMachines) {
  const auto holds_after = [&](Database::Table table, Micros wait) {
    now_ += wait;
    Commit(ItemUpserts{{{"tea"}}});
    state_->SetHorizon(state_->DueHorizon()->value_or(0));
    EXPECT_TRUE(state_->Snapshot().ok());
    EXPECT_TRUE(state_->database().Compact(table, nullptr).ok());
    const auto entry = state_->database().Scan(table);
    entry->SeekToFirst();
    return entry->Valid();
  };
  ASSERT_TRUE(Reopen().ok());
  Commit(EventBatch{{{.id = "once", .item_id = "tea", .behavior = Behavior::kView}}});
  Commit(*Recommend(state_->tenants(), "shop", {}, now_, 1));
  EXPECT_TRUE(holds_after(Database::kDecisionIndex, kWeek - kHour));
  EXPECT_FALSE(holds_after(Database::kDecisionIndex, 2 * kHour));
  EXPECT_TRUE(holds_after(Database::kEventIds, 357 * kDay));
  EXPECT_FALSE(holds_after(Database::kEventIds, kDay));
}

TEST_F(StoredState, EventIdsOutliveTheLogThatHeldThem) {
  const EventBatch batch{{{.id = "once", .item_id = "tea", .behavior = Behavior::kView}}};
  ASSERT_TRUE(Reopen().ok());
  EXPECT_EQ(Commit(batch).accepted, 1);
  ASSERT_TRUE(state_->Snapshot().ok());
  ASSERT_TRUE(Reopen().ok());
  EXPECT_EQ(Commit(batch).duplicates, 1);
}

TEST_F(StoredState, Format1KeepsItsEventIdsAndItsDecisions) {
  ASSERT_TRUE(OpenFixture("1").ok());
  const auto earned = [&] {
    return state_->tenants().Find("default")->scenarios.Find("home")->Read()->reward;
  };
  const double before = earned();
  const EventBatch batch{{{.id = "in-snapshot", .item_id = "tea", .behavior = Behavior::kView},
                          {.id = "in-log", .item_id = "tea", .behavior = Behavior::kView},
                          {.recommendation_id = "unanswered", .reward = 2}}};
  EXPECT_EQ(state_->Apply({"default", batch, state_->position().time + 1})->duplicates, 2);
  EXPECT_EQ(earned(), before + 2);
}

// It has had three sweeps in its snapshot and one in its log. The second forgot items 1 and 2.
TEST_F(StoredState, Format1KeepsWhatItsSweepsHadCounted) {
  ASSERT_TRUE(OpenFixture("1-swept").ok());
  ASSERT_TRUE(state_->Apply({"default", ItemUpserts{{{"mug"}}}, state_->position().time + 1}).ok());
  const auto tenant = state_->tenants().Find("default");
  EXPECT_EQ(tenant->idleness.Read()->Of("sidle"), 4);
  EXPECT_EQ(tenant->idleness.Read()->Of("sjoined"), 4);
  const auto catalog = tenant->catalog.Read();
  EXPECT_TRUE(catalog->HasTombstone("first-gone") && catalog->HasTombstone("second-gone"));
  EXPECT_EQ(catalog->Find("mug"), ItemIndex{1});
  EXPECT_THAT(*catalog->arrivals(), testing::ElementsAre(*catalog->Find("pot"), ItemIndex{1}));
}

TEST_F(StoredState, DamageAndNewerFormatsAreRefused) {
  const auto refusal = [&] { return std::string(Reopen().message()); };
  ASSERT_TRUE(Reopen().ok());
  Churn(3);
  Overwrite(Database::kLog, BigEndian(1), "\x01wrongsum and a payload");
  EXPECT_EQ(refusal(), "log record 1: its checksum is wrong");
  Overwrite(Database::kLog, BigEndian(1), "\x02 from a later release");
  EXPECT_THAT(refusal(), testing::HasSubstr("format version 2"));
  Overwrite(Database::kMeta, "format", "7");
  EXPECT_THAT(refusal(), testing::HasSubstr("format version 7"));
}

TEST_F(StoredState, AStoreThatLostItsIndexFileIsNotTakenForNew) {
  ASSERT_TRUE(Reopen().ok());
  Churn(3);
  state_.reset();
  std::filesystem::remove(directory_ + "/store/CURRENT");
  EXPECT_FALSE(Reopen().ok());
}

}  // namespace
}  // namespace longtail
