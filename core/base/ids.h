#pragma once

#include <cstdint>

namespace longtail {

// Dense numbers that stand for the callers' string ids inside one tenant. The fold hands them out
// in log order, so they are the same after a restart and on every replica.
enum class UserIndex : uint32_t {};
enum class ItemIndex : uint32_t {};

constexpr uint32_t Raw(UserIndex user) { return static_cast<uint32_t>(user); }
constexpr uint32_t Raw(ItemIndex item) { return static_cast<uint32_t>(item); }

struct ScoredItem {
  ItemIndex item{};
  float score = 0;
};

}  // namespace longtail
