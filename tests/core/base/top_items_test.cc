#include "core/base/top_items.h"

#include <rapidcheck.h>

#include "tests/core/support.h"

namespace longtail {
namespace {

TEST(TopItems, KeepsWhatAStableSortWould) {
  EXPECT_TRUE(rc::check([](const std::vector<int8_t>& scores) {
    const size_t count = *rc::gen::inRange<size_t>(0, 40);
    TopItems top(count);
    std::vector<uint32_t> order;
    for (uint32_t i = 0; i < scores.size(); ++i) {
      top.Offer(ItemIndex{i}, scores[i]);
      order.push_back(i);
    }
    std::ranges::stable_sort(order, std::greater{}, [&](uint32_t i) { return scores[i]; });
    order.resize(std::min(count, order.size()));
    std::vector<uint32_t> kept;
    for (const ScoredItem& next : std::move(top).Take()) kept.push_back(Raw(next.item));
    RC_ASSERT(kept == order);
  }));
}

}  // namespace
}  // namespace longtail
