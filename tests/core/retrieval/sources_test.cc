#include <numeric>

#include "core/retrieval/embedding_index.h"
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
