#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <filesystem>
#include <future>
#include <thread>

#include "core/base/clock.h"
#include "core/base/random.h"
#include "core/base/unique.h"
#include "core/engine/recommend.h"
#include "server/log/local_log.h"
#include "server/rpc/fair_queue.h"
#include "server/runtime/metrics.h"
#include "server/runtime/node.h"

namespace longtail {
namespace {

TEST(LogClock, ABriefJumpIsIgnoredAndALastingOneIsBelieved) {
  constexpr Micros kBoot = 20'000 * kDay;
  constexpr Micros kYear = 365 * kDay;
  LogClock clock;
  EXPECT_EQ(clock.Read(kBoot, 0), kBoot);
  EXPECT_EQ(clock.Read(kBoot + kYear, kMinute), kBoot + kMinute);
  EXPECT_EQ(clock.Read(kBoot + (3 * kMinute), 2 * kMinute), kBoot + (3 * kMinute));
  EXPECT_EQ(clock.Read(kBoot + kYear, 20 * kMinute), kBoot + (21 * kMinute));
  EXPECT_EQ(clock.Read(kBoot + kYear + kHour, 31 * kMinute), kBoot + kYear + kHour);
}

TEST(FairQueue, AFloodLosesItsLatestAndWaitsBehindOthers) {
  FairQueue<int> queue;
  for (int work = 0; work < 5; ++work) queue.Push("flood", work, 1);
  std::vector<int> ran;
  const auto run = [&](int work) {
    ran.push_back(work);
    std::this_thread::sleep_for(std::chrono::microseconds(1));
  };
  queue.RunNext(run);
  queue.Push("quiet", 100, 1);
  EXPECT_EQ(queue.Shed(), 4);
  while (!queue.empty()) queue.RunNext(run);
  EXPECT_THAT(ran, testing::ElementsAre(0, 100, 1, 2, 3));
}

TEST(Journal, ANewDaySweepsOnlyTheTenantsThatHaveMuchToForget) {
  const std::string directory = testing::TempDir() + UniqueId();
  auto state = *State::Open({directory, 1 << 30, std::chrono::seconds(60)});
  LocalLog log(*state);
  ItemDeletions many;
  for (uint32_t item = 0; item <= Sweep().kept; ++item) many.item_ids.push_back(absl::StrCat(item));
  log.Submit({{{"large", many, Now() - kDay}}, {{"small", ItemDeletions{{"tea"}}}}}, {});
  const auto swept = [&](const char* name) {
    return state->tenants().Find(name)->idleness.Read()->swept;
  };

  Journal journal(*state, log);
  journal.Offer({"small", ItemDeletions{{"coffee"}}}, 0);
  while (swept("large") == 0) std::this_thread::yield();
  journal.Stop();

  EXPECT_EQ(swept("small"), 0);
  std::filesystem::remove_all(directory);
}

// Every kind of thread at once, which is what ThreadSanitizer needs to see.
TEST(Node, CallersTheFoldTrainingAndSnapshotsShareATenant) {
  constexpr int kRounds = 300;
  spdlog::default_logger();  // Made before any thread starts, as the server does.
  const std::string directory = testing::TempDir() + UniqueId();
  auto state = *State::Open({directory, 1 << 30, std::chrono::seconds(60)});
  auto log = std::make_unique<LocalLog>(*state);
  std::optional<Node> node(std::in_place, std::move(state), std::move(log), 2);
  const auto commit = [&](Change change) {
    const auto done = std::make_shared<std::promise<bool>>();
    ASSERT_TRUE(
        node->journal
            .Append({"shop", std::move(change)}, 100,
                    [done](const absl::StatusOr<Outcome>& own) { done->set_value(own.ok()); })
            .ok());
    EXPECT_TRUE(done->get_future().get());
  };
  ItemUpserts stock;
  for (int item = 0; item < 3000; ++item) {
    stock.items.push_back({absl::StrCat(item), {{"price", 1.0}}});
  }
  commit(stock);

  const auto shop = [&](uint64_t seed) {
    Random random(seed);
    for (int round = 0; round < kRounds; ++round) {
      const Query query{
          .visitor = {absl::StrCat(seed, "-", random.Below(20))},
          .filter =
              Filter{.kind = Filter::Kind::kRange, .attribute = "price", .least = 0, .most = 1}};
      Decision decision = *Recommend(node->tenants(), "shop", query, Now(), random.Next());
      const Event click{.item_id = decision.slots.at(0).item_id,
                        .behavior = Behavior::kClick,
                        .recommendation_id = decision.id = UniqueId()};
      node->journal.Offer({"shop", std::move(decision)}, 100);
      commit(EventBatch{{click}});
      if (round % 50 != 0) continue;
      commit(ItemUpserts{{{absl::StrCat("new-", round), {{"price", random.Uniform()}}}}});
      commit(ItemDeletions{{absl::StrCat("gone-", round)}});
      if (round == 200) commit(Sweep{.kept = 0, .item_days = 0});
      node->training.Train("shop", [](const absl::Status& /*status*/) {});
      node->journal.AskForSnapshot(nullptr);
      EXPECT_THAT(RenderMetrics(&*node, true), testing::HasSubstr("longtail_gini"));
    }
  };
  {
    const std::array<std::jthread, 3> shoppers = {std::jthread(shop, 1), std::jthread(shop, 2),
                                                  std::jthread(shop, 3)};
  }
  EXPECT_EQ(node->tenants().Find("shop")->scenarios.Find("default")->Read()->rewarded_impressions,
            3 * kRounds);
  node.reset();
  std::filesystem::remove_all(directory);
}

}  // namespace
}  // namespace longtail
