#include "core/retrieval/embedding_index.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/kernels.h"
#include "core/base/top_items.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/retrieval/embedding_index.cc"
// The scalar target has one lane and cannot pair them; Highway's portable emulation stands in.
#define HWY_BROKEN_EMU128 0
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace longtail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void ScanKernel(const int8_t* codes, std::span<const float> scales, std::span<const int16_t> query,
                const ItemSet& eligible, TopItems& top) {
  const hn::CappedTag<int32_t, kLanes> d32;
  const hn::Repartition<int16_t, decltype(d32)> d16;
  const hn::Rebind<int8_t, decltype(d16)> d8;
  const hn::Rebind<float, decltype(d32)> df;
  const size_t dimensions = query.size();
  std::array<float, kLanes> scores{};

  for (size_t first = 0; first < scales.size(); first += hn::Lanes(d32)) {
    const size_t block = first / kLanes;
    const uint32_t wanted = eligible.Block16(block) >> (first % kLanes);
    if (wanted == 0) continue;
    const int8_t* column = codes + (block * kLanes * dimensions) + (2 * (first % kLanes));
    auto low = hn::Zero(d32);
    auto high = hn::Zero(d32);
    for (size_t group = 0; group < dimensions; group += kLanes) {
#pragma GCC unroll 8
      for (size_t k = 0; k < kLanes; k += 2, column += 2 * kLanes) {
        int32_t pair = 0;
        std::memcpy(&pair, &query[group + k], sizeof pair);
        low = hn::ReorderWidenMulAccumulate(d32, hn::PromoteTo(d16, hn::Load(d8, column)),
                                            hn::BitCast(d16, hn::Set(d32, pair)), low, high);
      }
    }
    const auto score = hn::Mul(hn::ConvertTo(df, hn::RearrangeToOddPlusEven(low, high)),
                               hn::LoadU(df, &scales[first]));
    std::array<uint8_t, 8> above{};
    hn::StoreMaskBits(df, hn::Gt(score, hn::Set(df, top.threshold())), above.data());
    uint32_t hits = wanted & (above[0] | (above[1] << 8));
    if (hits == 0) continue;
    hn::StoreU(score, df, scores.data());
    for (; hits != 0; hits &= hits - 1) {
      const int lane = std::countr_zero(hits);
      top.Offer(static_cast<ItemIndex>(first + lane), scores[lane]);
    }
  }
}

}  // namespace longtail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtail {
namespace {

// The size of one step when `values` are rounded to integers within ±127.
float Quantum(std::span<const float> values) {
  float largest = 1e-20F;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  return largest / 127;
}

}  // namespace

HWY_EXPORT(ScanKernel);

EmbeddingIndex::EmbeddingIndex(Matrix vectors)
    : vectors_(std::move(vectors)),
      codes_(PadToLanes(vectors_.rows()) * vectors_.stride()),
      // Padding scores NaN, which is above no threshold.
      scales_(PadToLanes(vectors_.rows()), std::nanf("")) {
  const size_t dimensions = vectors_.stride();
  for (size_t item = 0; item < vectors_.rows(); ++item) {
    scales_[item] = Quantum(vectors_[item]);
    const float inverse = 1 / scales_[item];
    int8_t* column = &codes_[(item / kLanes * kLanes * dimensions) + (2 * (item % kLanes))];
    for (size_t k = 0; k < dimensions; ++k) {
      column[(k / 2 * 2 * kLanes) + (k % 2)] =
          static_cast<int8_t>(std::lrint(vectors_[item][k] * inverse));
    }
  }
}

std::vector<ScoredItem> EmbeddingIndex::Search(std::span<const float> query,
                                               const ItemSet& eligible, size_t count) const {
  const float inverse = 1 / Quantum(query);
  std::vector<int16_t> code(query.size());
  std::ranges::transform(query, code.begin(), [&](float value) {
    return static_cast<int16_t>(std::lrint(value * inverse));
  });
  TopItems rough(count + (count / 4) + 4);
  HWY_DYNAMIC_DISPATCH(ScanKernel)(codes_.data(), scales_, code, eligible, rough);
  TopItems best(count);
  for (const ScoredItem& found : std::move(rough).TakeUnsorted()) {
    best.Offer(found.item, Dot(query, vectors_[Raw(found.item)]));
  }
  return std::move(best).Take();
}

}  // namespace longtail
#endif
