#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace longtail {

// XXH3: the same on every machine and in every release, so it may be stored.
uint64_t StableHash(std::string_view bytes, uint64_t seed = 0);
std::array<char, 16> StableHash128(std::string_view bytes, uint64_t seed = 0);

// SplitMix64's finaliser: scatters a number's bits.
constexpr uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace longtail
