#include "core/sim/simulation.h"

#include <set>

#include "tests/core/support.h"

namespace longtail {
namespace {

using WorldMaker = std::unique_ptr<World> (*)(Spec&, uint64_t);

struct Result {
  double operator[](Measure measure) const { return last.measures[measure].value(); }
  Checkpoint last;
};

Result Played(WorldMaker make, std::string_view world, std::string_view policy, uint64_t rounds,
              uint64_t seed = 1) {
  Spec world_spec = SpecOf(world);
  Spec spec = SpecOf(policy);
  return {
      Simulate(*make(world_spec, seed), **MakePlayer(spec, seed + 1), {.rounds = rounds})->back()};
}

class PlayerContract : public testing::TestWithParam<std::string_view> {};

TEST_P(PlayerContract, ListsDistinctItemsThatAreOnOffer) {
  Spec spec = SpecOf(GetParam());
  const auto player = *MakePlayer(spec, 1);
  const std::vector<Arrival> arrivals = {
      {ItemIndex{0}}, {ItemIndex{1}}, {ItemIndex{2}}, {ItemIndex{3}}};
  ASSERT_TRUE(player->Stock(arrivals, std::vector{ItemIndex{1}}, kStart).ok());
  Visit visit{.time = kStart, .x = {1}, .count = 5};
  EXPECT_THAT(*player->Play(visit), UnorderedElementsAre(ItemIndex{0}, ItemIndex{2}, ItemIndex{3}));
  visit.candidates = {ItemIndex{3}, ItemIndex{0}};
  EXPECT_THAT(player->Propose(visit)->list, UnorderedElementsAre(ItemIndex{0}, ItemIndex{3}));
}

TEST_P(PlayerContract, RepeatsForASeedAndBeatsChanceIfItExplores) {
  // Of several worlds, since in one a player can settle early on a poor arm by luck.
  const auto regret = [](std::string_view policy) {
    double sum = 0;
    for (uint64_t seed = 1; seed <= 5; ++seed) {
      sum += Played(MakePaperWorld, "paper:items=30:users=3:dimensions=4", policy, 2000,
                    seed)[kRegret];
    }
    return sum;
  };
  const double own = regret(GetParam());
  EXPECT_EQ(own, regret(GetParam()));
  if (!std::set<std::string_view>{"random", "fixed", "trending", "served-greedy"}.contains(
          GetParam())) {
    EXPECT_LT(own, 0.9 * regret("random"));
  }
}

INSTANTIATE_TEST_SUITE_P(All, PlayerContract, testing::ValuesIn(kPlayerNames));

TEST(Simulation, InTheShopTheBudgetIsSpentOnTheLongTailDespiteABot) {
  const Result greedy = Played(MakeShop, "shop:bots=0.3", "served-greedy", 70'000);
  const Result fair = Played(MakeShop, "shop:bots=0.3", "longtail", 70'000);
  EXPECT_NEAR(fair[kCost], 0.05, 0.025);
  EXPECT_GT(fair[kRecentReward], 0.88 * greedy[kRecentReward]);
  EXPECT_LT(fair[kGini], greedy[kGini] - 0.1);
  EXPECT_GT(fair[kCoverage], 0.99);
}

TEST(Simulation, TheBanditCostsLittleWhereTheSharedModelIsRightAndMendsItWhereNot) {
  EXPECT_GT(Played(MakeShop, "shop:scored=yes", "served-linucb", 30'000)[kShareOfBest], 0.97);
  const auto wrong = [](std::string_view policy) {
    return Played(MakeShop, "shop:scored=yes:error=0.7", policy, 30'000)[kExpectedReward];
  };
  EXPECT_GT(wrong("served-linucb"), 1.08 * wrong("fixed"));
}

TEST(Simulation, InNewsItBeatsTrendingAndShowsNewArticlesAtOnce) {
  const Result served = Played(MakeNews, "news", "longtail", 100'000);
  EXPECT_GT(served[kExpectedReward],
            1.3 * Played(MakeNews, "news", "trending", 100'000)[kExpectedReward]);
  EXPECT_LT(served[kLongestWait], 60);
}

}  // namespace
}  // namespace longtail
