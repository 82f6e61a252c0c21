#include "server/store/state.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "core/base/clock.h"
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
  ~StoredState() override { std::filesystem::remove_all(directory_); }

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
    LocalLog(*state_).Submit({{{"shop", std::move(change), Now()}, done}}, {});
    return outcome;
  }

  // Lists, rewards for them, repeated events, edits and deletions.
  void Churn(int rounds) {
    const auto any = [&](const char* kind, size_t count) {
      return absl::StrCat(kind, random_.Below(count));
    };
    for (int round = 0; round < rounds; ++round) {
      const Visitor visitor{random_.Chance(0.7) ? any("user", 30) : "",
                            random_.Chance(0.3) ? any("session", 30) : ""};
      Commit(EventBatch{{{.id = any("event", 500),
                          .visitor = visitor,
                          .item_id = any("item", 40),
                          .behavior = static_cast<Behavior>(random_.Below(5))}}});
      Decision decision =
          *Recommend(state_->tenants(), "shop",
                     {.visitor = visitor, .count = 3, .context = {{"hour", random_.Uniform()}}},
                     Now(), random_.Next());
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
      if (random_.Chance(0.02)) Commit(ItemDeletions{{any("item", 40)}});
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

  void Overwrite(Database::Table table, const std::string& key, const std::string& value) {
    state_.reset();
    const auto database = *Database::Open(Database::PathIn(directory_), 1 << 30);
    ASSERT_TRUE((*database)->Put({}, (*database)[table], key, value).ok());
  }

  std::string directory_ = testing::TempDir() + UniqueId();
  std::unique_ptr<State> state_;
  Random random_{1};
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

TEST_F(StoredState, EventIdsOutliveTheLogThatHeldThem) {
  const EventBatch batch{{{.id = "once", .item_id = "tea", .behavior = Behavior::kView}}};
  ASSERT_TRUE(Reopen().ok());
  EXPECT_EQ(Commit(batch).accepted, 1);
  ASSERT_TRUE(state_->Snapshot().ok());
  ASSERT_TRUE(Reopen().ok());
  EXPECT_EQ(Commit(batch).duplicates, 1);
}

TEST_F(StoredState, Format1KeepsItsEventIdsAndItsDecisions) {
  std::filesystem::copy(std::filesystem::path(__FILE__).parent_path() / "../faults/formats/1",
                        directory_, std::filesystem::copy_options::recursive);
  ASSERT_TRUE(Reopen().ok());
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
