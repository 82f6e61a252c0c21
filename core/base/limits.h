#pragma once

#include <cstddef>

#include "core/base/time.h"

// The limits that callers can meet. The proto comments state the same numbers.
namespace longtail::limits {

inline constexpr size_t kIdBytes = 256;
inline constexpr size_t kNameBytes = 64;  // Of a tenant or a scenario.
inline constexpr size_t kAttributeValues = 512;
inline constexpr size_t kAttributeBytes = 64 << 10;
inline constexpr size_t kDepth = 8;  // Of nested attributes.
inline constexpr size_t kBatch = 10'000;
inline constexpr size_t kCount = 1'000;
inline constexpr size_t kCandidates = 10'000;
inline constexpr size_t kExclusions = 10'000;
inline constexpr size_t kFilterParts = 100;  // In a request's filter and boosts together.
inline constexpr size_t kFilterValues = 10'000;
inline constexpr size_t kBoosts = 10;
inline constexpr size_t kSeeds = 50;
inline constexpr size_t kVariants = 10;
inline constexpr size_t kCustomBehaviors = 100;
inline constexpr size_t kMessageBytes = 16 << 20;
inline constexpr size_t kTenants = 1'000;
inline constexpr size_t kScenarios = 100;
inline constexpr double kReward = 1e6;
inline constexpr double kValue = 1e15;
inline constexpr Micros kClockSkew = kDay;
inline constexpr Micros kAttributionWindow = kWeek;

}  // namespace longtail::limits
