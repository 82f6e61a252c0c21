#include "core/retrieval/scan.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/matrix.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/retrieval/scan.cc"
// The scalar target has one lane and cannot pair them; Highway's portable emulation stands in.
#define HWY_BROKEN_EMU128 0
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace longtail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

float QuantizeKernel(std::span<const float> values, std::span<int16_t> code) {
  const hn::CappedTag<float, kLanes> d;
  const hn::Rebind<int16_t, decltype(d)> d16;
  auto largest = hn::Set(d, 1e-20F);
  for (size_t k = 0; k < values.size(); k += hn::Lanes(d)) {
    largest = hn::Max(largest, hn::Abs(hn::LoadU(d, &values[k])));
  }
  const float step = hn::GetLane(hn::MaxOfLanes(d, largest)) / 127;
  for (size_t k = 0; k < values.size(); k += hn::Lanes(d)) {
    const auto steps = hn::NearestInt(hn::Mul(hn::LoadU(d, &values[k]), hn::Set(d, 1 / step)));
    hn::StoreU(hn::DemoteTo(d16, steps), d16, &code[k]);
  }
  return step;
}

void ScanKernel(const int8_t* codes, std::span<const float> scales, const ItemIndex* items,
                std::span<const int16_t> query, const ItemSet& eligible, TopItems& top) {
  const hn::CappedTag<int32_t, kLanes> d32;
  const hn::Repartition<int16_t, decltype(d32)> d16;
  const hn::Rebind<int8_t, decltype(d16)> d8;
  const hn::Rebind<float, decltype(d32)> df;
  constexpr size_t kWidth = hn::MaxLanes(decltype(d32)());
  constexpr size_t kVectors = kLanes / kWidth;  // To a block.
  constexpr size_t kBytesAhead = 1024;
  std::array<float, kLanes> scores{};
  for (size_t first = 0; first < scales.size(); first += kLanes) {
    std::array<hn::Vec<decltype(d32)>, kVectors> low;
    low.fill(hn::Zero(d32));
    auto high = low;
    for (size_t group = 0; group < query.size(); group += kLanes) {
#pragma GCC unroll 8
      for (size_t k = 0; k < kLanes; k += 2, codes += 2 * kLanes) {
        if (k % 4 == 0) __builtin_prefetch(codes + kBytesAhead);
        int32_t pair = 0;
        std::memcpy(&pair, &query[group + k], sizeof pair);
        const auto weights = hn::BitCast(d16, hn::Set(d32, pair));
#pragma GCC unroll 4
        for (size_t v = 0; v < kVectors; ++v) {
          const auto values = hn::PromoteTo(d16, hn::Load(d8, codes + (2 * v * kWidth)));
          low[v] = hn::ReorderWidenMulAccumulate(d32, values, weights, low[v], high[v]);
        }
      }
    }
    uint32_t hits = 0;
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) {
      const auto score = hn::Mul(hn::ConvertTo(df, hn::RearrangeToOddPlusEven(low[v], high[v])),
                                 hn::LoadU(df, &scales[first + (v * kWidth)]));
      std::array<uint8_t, 8> above{};
      hn::StoreMaskBits(df, hn::Gt(score, hn::Set(df, top.threshold())), above.data());
      hits |= (above[0] | (above[1] << 8)) << (v * kWidth);
      hn::StoreU(score, df, &scores[v * kWidth]);
    }
    for (; hits != 0; hits &= hits - 1) {
      const int lane = std::countr_zero(hits);
      if (eligible.Contains(items[first + lane])) top.Offer(items[first + lane], scores[lane]);
    }
  }
}

}  // namespace longtail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtail {

HWY_EXPORT(QuantizeKernel);
HWY_EXPORT(ScanKernel);

float Quantize(std::span<const float> values, std::span<int16_t> code) {
  return HWY_DYNAMIC_DISPATCH(QuantizeKernel)(values, code);
}

void ScanCodes(const int8_t* codes, std::span<const float> scales, const ItemIndex* items,
               std::span<const int16_t> query, const ItemSet& eligible, TopItems& top) {
  HWY_DYNAMIC_DISPATCH(ScanKernel)(codes, scales, items, query, eligible, top);
}

}  // namespace longtail
#endif
