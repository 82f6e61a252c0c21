#include "core/retrieval/embedding_index.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/kernels.h"
#include "core/base/prefetch.h"
#include "core/retrieval/scan.h"

namespace longtail {
namespace {

constexpr size_t kUsualCount = 100;
constexpr ItemIndex kPadding{UINT32_MAX};

// Hands out cells from the most promising.
class Itinerary {
 public:
  Itinerary(const Cells& cells, std::span<const float> query)
      : promises_(cells.Promise(query)), visited_(promises_.size()), left_(promises_.size()) {}

  bool empty() const { return left_ == 0; }

  uint32_t Next() {
    const size_t cell = LargestSum(promises_, visited_);
    visited_[cell] = -HUGE_VALF;
    --left_;
    return cell;
  }

 private:
  std::vector<float> promises_;
  std::vector<float> visited_;
  size_t left_;
};

}  // namespace

EmbeddingIndex::EmbeddingIndex(Matrix vectors, Cells cells)
    : vectors_(std::move(vectors)),
      cells_(std::move(cells)),
      starts_(std::max<size_t>(cells_.size(), 1) + 1) {
  const auto cell_of = [&](size_t item) { return cells_.size() == 0 ? 0 : cells_.of_item[item]; };
  for (size_t item = 0; item < vectors_.rows(); ++item) ++starts_[cell_of(item) + 1];
  for (size_t cell = 1; cell < starts_.size(); ++cell) {
    starts_[cell] = starts_[cell - 1] + PadToLanes(starts_[cell]);
  }
  const size_t dimensions = vectors_.stride();
  items_.resize(starts_.back(), kPadding);
  scales_.resize(starts_.back(),
                 std::nanf(""));  // Padding scores NaN, which is above no threshold.
  codes_.resize(starts_.back() * dimensions);
  std::vector<uint32_t> next = starts_;
  std::vector<int16_t> code(dimensions);
  for (uint32_t item = 0; item < vectors_.rows(); ++item) {
    const size_t slot = next[cell_of(item)]++;
    items_[slot] = ItemIndex{item};
    scales_[slot] = Quantize(vectors_[item], code);
    int8_t* column = &codes_[(slot / kLanes * kLanes * dimensions) + (2 * (slot % kLanes))];
    for (size_t k = 0; k < dimensions; ++k) {
      column[(k / 2 * 2 * kLanes) + (k % 2)] = static_cast<int8_t>(code[k]);
    }
  }
}

std::vector<ScoredItem> EmbeddingIndex::Search(std::span<const float> query,
                                               const ItemSet& eligible, size_t count) const {
  const double share = static_cast<double>(count) / kUsualCount;
  return Search(query, eligible, count,
                static_cast<double>(cells_.reach) * std::max(share, std::sqrt(share)));
}

std::vector<ScoredItem> EmbeddingIndex::Search(std::span<const float> query,
                                               const ItemSet& eligible, size_t count,
                                               double reach) const {
  constexpr double kSlotsPerFloatScore = 8;  // What costs the same.
  const auto wanted = static_cast<double>(eligible.size());
  const double slots = static_cast<double>(items_.size()) * std::min(1.0, reach / (wanted + 1));
  std::vector<ItemIndex> rough;
  if (kSlotsPerFloatScore * wanted < slots) {
    rough = eligible.Last(eligible.size());
    std::erase_if(rough, [&](ItemIndex item) { return Raw(item) >= vectors_.rows(); });
  } else {
    TopItems top(count + (count / 4) + 4);
    Scan(query, eligible, reach, top);
    for (const ScoredItem& found : std::move(top).TakeUnsorted()) rough.push_back(found.item);
  }
  constexpr size_t kAhead = 16;
  TopItems best(count);
  for (size_t i = 0; i < rough.size() + kAhead; ++i) {
    if (i < rough.size()) Prefetch(vectors_[Raw(rough[i])]);
    if (i >= kAhead) best.Offer(rough[i - kAhead], Dot(query, vectors_[Raw(rough[i - kAhead])]));
  }
  return std::move(best).Take();
}

void EmbeddingIndex::Scan(std::span<const float> query, const ItemSet& eligible, double reach,
                          TopItems& top) const {
  std::vector<int16_t> code(query.size());
  Quantize(query, code);
  // Under a filter, the most promising cells may hold nothing eligible, and must not use up reach.
  const bool filtered = 10 * eligible.size() < 9 * vectors_.rows();
  if (reach >= static_cast<double>(eligible.size())) {
    return ScanCodes(codes_.data(), scales_, items_.data(), code, eligible, top);
  }
  for (Itinerary cells(cells_, query); reach > 0 && !cells.empty();) {
    const uint32_t cell = cells.Next();
    const size_t first = starts_[cell];
    const auto items = std::span(items_).subspan(first, starts_[cell + 1] - first);
    ScanCodes(codes_.data() + (first * code.size()),
              std::span(scales_).subspan(first, items.size()), items.data(), code, eligible, top);
    const auto is_eligible = [&](ItemIndex item) { return eligible.Contains(item); };
    reach -= static_cast<double>(filtered ? std::ranges::count_if(items, is_eligible)
                                          : std::ssize(items));
  }
}

size_t EmbeddingIndex::ReachFor(const Matrix& queries) const {
  if (cells_.size() == 0) return SIZE_MAX;
  const ItemSet all = ItemSet::FirstN(vectors_.rows());
  std::vector<size_t> needs;
  std::vector<size_t> before(cells_.size());  // Slots in the cells that are visited earlier.
  for (size_t row = 0; row < queries.rows(); ++row) {
    size_t slots = 0;
    for (Itinerary cells(cells_, queries[row]); !cells.empty();) {
      const uint32_t cell = cells.Next();
      before[cell] = std::exchange(slots, slots + starts_[cell + 1] - starts_[cell]);
    }
    for (const ScoredItem& found : Search(queries[row], all, kUsualCount, HUGE_VAL)) {
      needs.push_back(before[cells_.of_item[Raw(found.item)]]);
    }
  }
  std::ranges::sort(needs);
  return std::max(needs[needs.size() * 96 / 100], 20 * kUsualCount);
}

}  // namespace longtail
