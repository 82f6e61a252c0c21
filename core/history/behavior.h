#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/ids.h"
#include "core/base/time.h"

namespace longtail {

// Stored: never renumber. Interest rises from kView to kPurchase.
enum class Behavior : uint8_t {
  kView,
  kClick,
  kFavorite,
  kCart,
  kPurchase,
  kCartRemove,
  kReturn,
  kDislike,
  kImpression,
};

inline constexpr std::array<std::string_view, 9> kBehaviorNames = {
    "view",        "click",  "favorite", "cart",      "purchase",
    "cart_remove", "return", "dislike",  "impression"};

// A value for each behaviour that histories keep: all but impressions.
inline constexpr size_t kBehaviors = 8;
template <typename T>
using PerBehavior = std::array<T, kBehaviors>;

constexpr size_t Raw(Behavior behavior) { return static_cast<size_t>(behavior); }
constexpr std::string_view Name(Behavior behavior) { return kBehaviorNames[Raw(behavior)]; }
constexpr bool IsPositive(Behavior behavior) { return behavior <= Behavior::kPurchase; }

// Whether `behavior` is `goal` or a stronger sign of interest.
constexpr bool Reaches(Behavior behavior, Behavior goal) {
  return IsPositive(behavior) && behavior >= goal;
}

// One event in a history, in 16 bytes.
struct Action {
  Micros time : 56 = 0;
  Behavior behavior : 8 = Behavior::kView;
  ItemIndex item{};
  float value = 0;

  bool operator==(const Action&) const = default;
};

}  // namespace longtail
