#pragma once

#include <cstddef>
#include <span>

namespace longtail {

// Starts to bring values into the cache.
template <typename T>
[[gnu::always_inline]] inline void Prefetch(std::span<T> values) {
  constexpr size_t kPerLine = 64 / sizeof(T);
  for (size_t i = 0; i < values.size(); i += kPerLine) __builtin_prefetch(&values[i]);
}

}  // namespace longtail
