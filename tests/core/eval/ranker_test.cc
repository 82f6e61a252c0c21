#include "core/eval/ranking.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

// Users buy within one of eight groups of items, and look before they buy. Low numbers sell best.
const Split& Planted() {
  static const Split kSplit = [] {
    Random random(1);
    SplitBuilder builder;
    for (int step = 0; step < 9; ++step) {
      for (int user = 0; user < 400; ++user) {
        const std::string item =
            absl::StrCat(user % 8, "-", std::min(random.Below(50), random.Below(50)));
        if (step < 8 || user % 2 == 0) {
          builder.Add(Did(std::to_string(user), item, Behavior::kCart), false);
        }
        builder.Add(Did(std::to_string(user), item, Behavior::kPurchase), step == 8);
      }
    }
    return *std::move(builder).Build({});
  }();
  return kSplit;
}

RankingRun Evaluated(std::string_view text, uint64_t seed) {
  Spec spec = SpecOf(text);
  return EvaluateRanking(**MakeRanker(spec), Planted(), {.top = 20}, seed);
}

class RankerContract : public testing::TestWithParam<std::string_view> {};

TEST_P(RankerContract, FindsThePlantedAnswerAndRepeatsForASeed) {
  const RankingRun run = Evaluated(GetParam(), 1);
  const bool personal = GetParam() != "popular";
  EXPECT_GT(run.auc.mean, personal ? 0.75 : 0.55);
  EXPECT_GT(run.slices[kAllAnswers][1].mean, personal ? 0.35 : 0.04);
  EXPECT_EQ(run.auc.mean, Evaluated(GetParam(), 1).auc.mean);
}

TEST_P(RankerContract, ScoresAUserThatItNeverMet) {
  Spec spec = SpecOf(GetParam());
  const auto ranker = *MakeRanker(spec);
  ranker->Fit(Planted(), 1);
  std::vector<float> scores(Planted().items, std::nanf(""));
  ranker->Score(UserIndex{9999}, ItemSet::FirstN(scores.size()), 5, scores);
  EXPECT_TRUE(std::ranges::all_of(scores, [](float score) { return std::isfinite(score); }));
}

INSTANTIATE_TEST_SUITE_P(All, RankerContract, testing::ValuesIn(kRankerNames));

TEST(Rankers, TheDefaultBeatsEachOfItsParts) {
  const RankingRun blend = Evaluated("default", 1);
  for (const char* part : {"history", "ebprc"}) {
    EXPECT_GT(blend.slices[kAllAnswers][3].mean, Evaluated(part, 1).slices[kAllAnswers][3].mean)
        << part;
  }
  EXPECT_GT(blend.slices[kDiscovery][1].mean, 0.5);
}

TEST(Rankers, AMistypedParameterIsNamed) {
  Spec spec = SpecOf("ebprc:lamda=0");
  EXPECT_THAT(std::string(MakeRanker(spec).status().message()),
              HasSubstr("no parameter \"lamda\"; it has epochs, factors, l2, lambda"));
}

TEST(RankingMetrics, MatchValuesWorkedOutByHand) {
  const std::vector<ScoredItem> list = {
      {ItemIndex{5}}, {ItemIndex{1}}, {ItemIndex{7}}, {ItemIndex{2}}};
  const std::vector answers = {ItemIndex{1}, ItemIndex{2}, ItemIndex{9}};
  // Hits are in places 2 and 4: AP = (1/2 + 2/4) / 3, and NDCG = (0.6309 + 0.4307) / 2.1309.
  EXPECT_THAT(JudgeList(list, 4, answers),
              ElementsAre(0.5, DoubleNear(2.0 / 3, 1e-9), DoubleNear(1.0 / 3, 1e-9),
                          DoubleNear(0.4982, 1e-4), 1));

  // Against 0.1, 0.5 and 0.9, the answer 0.5 wins 1½ of 3 and the answer 0.7 wins 2.
  ItemSet eligible = ItemSet::FirstN(6);
  eligible.Erase(ItemIndex{5});
  EXPECT_EQ(AreaUnderCurve(std::vector{0.1F, 0.5F, 0.7F, 0.5F, 0.9F, 1.0F}, eligible, answers),
            3.5 / 6);
}

TEST(Split, CutsByTimeAfterDroppingRareItemsAndUsers) {
  SplitBuilder builder;
  Micros time = kStart;
  for (const auto& [user, item] : std::vector<std::pair<std::string, std::string>>{
           {"a", "x"}, {"b", "x"}, {"a", "rare"}, {"a", "y"}, {"a", "y"}, {"a", "x"}}) {
    Event event = Did(user, item, Behavior::kPurchase);
    event.time = time += kDay;
    builder.Add(event, false);
  }
  const Split split = *std::move(builder).Build({.least_item_goals = 2, .least_user_goals = 2});
  EXPECT_EQ(split.items, 2);
  EXPECT_EQ(split.train.totals()[Raw(Behavior::kPurchase)], 2);
  ASSERT_EQ(split.cases.size(), 1);
  EXPECT_EQ(split.cases[0].answers.size(), 2);
}

}  // namespace
}  // namespace longtail
