#include "core/history/goal.h"

#include "tests/core/support.h"

namespace longtail {
namespace {

struct Stream {
  Behavior behavior;
  uint32_t events;
  uint32_t items;  // That they are spread over.
  uint32_t first_item = 0;
};

std::pair<Behavior, Behavior> GoalAndConsuming(const std::vector<Stream>& streams) {
  Histories log;
  for (const auto& [behavior, events, items, first_item] : streams) {
    for (uint32_t n = 0; n < events; ++n) {
      log.AddAnonymous({kStart, behavior, ItemIndex{first_item + (n % items)}});
    }
  }
  return {Goal(log), Consuming(log)};
}

TEST(Goal, AShopAimsForPurchasesOnceThereAreEnough) {
  using enum Behavior;
  EXPECT_EQ(GoalAndConsuming({{kView, 9000, 900}, {kPurchase, 300, 200}}),
            std::pair(kPurchase, kPurchase));
  EXPECT_EQ(GoalAndConsuming({{kView, 9000, 900}, {kCart, 400, 200}, {kPurchase, 80, 60}}),
            std::pair(kCart, kPurchase));
  EXPECT_EQ(GoalAndConsuming({{kView, 9000, 900}, {kCart, 400, 200}}), std::pair(kCart, kCart));
  EXPECT_EQ(GoalAndConsuming({{kPurchase, 1, 1}}), std::pair(kPurchase, kPurchase));
}

TEST(Goal, ANewsSiteStaysOneThroughSubscriptionsSharesAndClicks) {
  using enum Behavior;
  for (const Stream& other :
       {Stream{kPurchase, 1, 1, 900}, Stream{kPurchase, 20'000, 3, 900}, Stream{kPurchase, 5, 5},
        Stream{kCart, 500, 3, 900}, Stream{kFavorite, 900, 900}, Stream{kClick, 900, 900}}) {
    EXPECT_EQ(GoalAndConsuming({{kView, 9000, 900}, other}), std::pair(kView, kView));
  }
  EXPECT_EQ(GoalAndConsuming({{kView, 9000, 900}, {kClick, 4000, 900}}), std::pair(kClick, kView));
}

}  // namespace
}  // namespace longtail
