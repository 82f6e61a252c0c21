#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "core/history/histories.h"
#include "core/retrieval/retrieval.h"

// Lists around items, rather than for a person. The retrieval is that of SeedProfile.
namespace longtail {

// Stored: never renumber.
enum class Similarity : uint8_t {
  kAlike,           // What one would take instead.
  kBoughtTogether,  // What one would take as well.
};
inline constexpr std::array<std::string_view, 2> kSimilarityNames = {"alike", "bought_together"};

// A visitor who has looked at each of the items once, just now.
Profile SeedProfile(std::span<const ItemIndex> seeds);

// Items that reached the goal for one person within an hour of each other.
Neighbors BuildBaskets(const Histories& log, Behavior goal, const std::stop_token& stop);

// On the scale of Model::Rank.
std::vector<float> RankSimilar(const Retrieval& retrieval, Similarity similarity,
                               std::span<const ItemIndex> candidates);

}  // namespace longtail
