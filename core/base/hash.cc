#include "core/base/hash.h"

#include <xxhash.h>

#include <bit>

namespace longtail {

uint64_t StableHash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::array<char, 16> StableHash128(std::string_view bytes, uint64_t seed) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed));
  return std::bit_cast<std::array<char, 16>>(canonical);
}

}  // namespace longtail
