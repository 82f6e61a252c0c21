#include <numeric>

#include "core/catalog/attribute_index.h"
#include "core/retrieval/embeddings.h"
#include "core/retrieval/neighbors.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

TEST(EmbeddingIndex, FindsTheExactBestAmongTheEligible) {
  Random random(5);
  Matrix vectors(1003, 64);
  ItemSet eligible;
  for (uint32_t item = 0; item < vectors.rows(); ++item) {
    std::ranges::copy(RandomVector(64, random), vectors[item].begin());
    if (item % 3 != 0) eligible.Insert(ItemIndex{item});
  }
  eligible.Insert(ItemIndex{1005});  // Newer than the index.
  const EmbeddingIndex index(vectors);
  const std::vector<float> query = RandomVector(64, random);
  std::vector<std::pair<double, uint32_t>> exact;
  for (uint32_t item = 0; item < vectors.rows(); ++item) {
    if (item % 3 != 0) {
      exact.emplace_back(std::inner_product(query.begin(), query.end(), vectors[item].begin(), 0.0),
                         item);
    }
  }
  std::ranges::sort(exact, std::greater{});
  ForEachSimdTarget([&] {
    const std::vector<ScoredItem> found = index.Search(query, eligible, 20);
    ASSERT_EQ(found.size(), 20);
    for (size_t i = 0; i < found.size(); ++i) {
      EXPECT_EQ(Raw(found[i].item), exact[i].second);
      EXPECT_NEAR(found[i].score, exact[i].first, 1e-3);
    }
  });
}

TEST(EmbeddingIndex, CellsKeepTheBestUnderAnyFilterAndAfterItemsMove) {
  constexpr uint32_t kItems = 20'000;
  Random random(6);
  Matrix vectors(kItems, 32);
  for (uint32_t item = 0; item < kItems; ++item) {
    Random aisle(item % 100);
    for (float& value : vectors[item]) {
      value = static_cast<float>(aisle.Normal() + (0.5 * random.Normal()));
    }
  }
  Cells cells = GroupForSearch(vectors, 1);
  ASSERT_LT(cells.reach, kItems / 4);
  const std::vector<float> query = RandomVector(32, random);
  std::vector<std::vector<float>> visitors(50);
  for (std::vector<float>& visitor : visitors) {
    const Profile profile{{{.item = ItemIndex{random.Below(kItems)}, .confidence = 1},
                           {.item = ItemIndex{random.Below(kItems)}, .confidence = 2}}};
    visitor = Projection(vectors).Project(profile, vectors);
  }
  vectors.Resize(kItems + 1);
  for (const uint32_t item : {0U, kItems}) {
    std::ranges::transform(query, vectors[item].begin(), [](float value) { return 2 * value; });
  }
  cells.Place(vectors, {ItemIndex{0}});
  const EmbeddingIndex exact(vectors);
  const EmbeddingIndex near(vectors, cells);

  ForEachSimdTarget([&] {
    for (const uint32_t every : {1, 4, 20, 1000}) {
      ItemSet eligible;
      for (uint32_t item = 0; item <= kItems; item += every) eligible.Insert(ItemIndex{item});
      const std::vector<ScoredItem> moved = near.Search(query, eligible, 2);
      EXPECT_THAT((std::array{Raw(moved[0].item), Raw(moved[1].item)}), ElementsAre(0, kItems));
      size_t wanted = 0;
      size_t found = 0;
      for (const std::vector<float>& visitor : visitors) {
        const std::vector<ScoredItem> best = exact.Search(visitor, eligible, 100);
        wanted += best.size();
        found += std::ranges::count_if(
            near.Search(visitor, eligible, 100),
            [&](const ScoredItem& own) { return own.score >= best.back().score; });
      }
      EXPECT_GE(100 * found, 95 * wanted) << every;
    }
  });
}

TEST(AttributeIndex, AWideConditionFollowsEdits) {
  const Attributes cheap = {{"price", 1.0}};
  const Filter filter{.kind = Filter::Kind::kRange, .attribute = "price", .least = 0, .most = 5};
  AttributeIndex index;
  for (uint32_t item = 0; item < 3000; ++item) index.Add(ItemIndex{item}, cheap);
  EXPECT_EQ(index.Select(filter, ItemSet::FirstN(2500)).size(), 2500);
  index.Remove(ItemIndex{7}, cheap);
  index.Add(ItemIndex{7}, {{"price", 9.0}});
  index.Add(ItemIndex{4000}, cheap);
  const ItemSet passing = index.Select(filter, ItemSet::FirstN(5000));
  EXPECT_EQ(passing.size(), 3000);
  EXPECT_FALSE(passing.Contains(ItemIndex{7}));
}

TEST(Neighbors, ItemsLikedTogetherAreCloseAndRowsStayBounded) {
  Rows<ItemIndex> liked;
  for (int user = 0; user < 5; ++user) liked.Append(std::vector{ItemIndex{0}, ItemIndex{1}});
  liked.Append(std::vector{ItemIndex{0}, ItemIndex{2}});
  Neighbors neighbors = Neighbors::Build(liked, 4, {});
  ASSERT_EQ(neighbors[ItemIndex{0}].similar.size(), 2);
  EXPECT_EQ(neighbors[ItemIndex{0}].similar[0].item, ItemIndex{1});
  EXPECT_THAT(neighbors[ItemIndex{3}].similar, IsEmpty());

  for (uint32_t item = 3; item < 500; ++item) {
    neighbors.Learn(ItemIndex{item}, std::vector{ItemIndex{item}, ItemIndex{0}});
  }
  EXPECT_EQ(neighbors[ItemIndex{3}].similar.at(0).item, ItemIndex{0});
  EXPECT_EQ(neighbors[ItemIndex{0}].similar.size(), Neighbors::kPerItem);
  EXPECT_EQ(neighbors[ItemIndex{0}].similar[0].item, ItemIndex{1});
}

}  // namespace
}  // namespace longtail
