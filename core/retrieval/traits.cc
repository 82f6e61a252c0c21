#include "core/retrieval/traits.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/hash.h"
#include "core/base/top_items.h"

namespace longtail {
namespace {

constexpr size_t kTraitsPerItem = 12;
constexpr size_t kHottestLeaders = 12;
constexpr size_t kNewestLeaders = 4;

void AddWords(const std::string& text, uint64_t name, std::vector<uint64_t>& hashes) {
  constexpr size_t kWordsPerText = 12;
  const std::string lower = absl::AsciiStrToLower(text);
  size_t words = 0;
  for (const absl::string_view word : absl::StrSplit(lower, ' ', absl::SkipEmpty())) {
    if (++words > kWordsPerText) break;
    hashes.push_back(StableHash({word.data(), word.size()}, name));
  }
}

}  // namespace

std::vector<uint64_t> TraitHashes(const Attributes& attributes, size_t most) {
  std::vector<uint64_t> hashes;
  for (const Attribute& attribute : attributes) {
    const uint64_t name = StableHash(attribute.name);
    if (const auto* text = std::get_if<std::string>(&attribute.value)) {
      hashes.push_back(StableHash(*text, name));
      if (std::ranges::count(*text, ' ') >= 2) AddWords(*text, name, hashes);
    } else if (const auto* number = std::get_if<double>(&attribute.value)) {
      // Small whole numbers are usually codes, and stand for themselves.
      const bool code = std::abs(*number) < 1000 && *number == std::round(*number);
      const double band = code ? *number : 1e4 + std::round(std::log2(std::abs(*number)));
      hashes.push_back(Mix(name + static_cast<int64_t>(band)));
    } else {
      hashes.push_back(Mix(name + (std::get<bool>(attribute.value) ? 1 : 0)));
    }
  }
  hashes.resize(std::min(hashes.size(), most));
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  return hashes;
}

Traits::Traits(const Rows<uint64_t>& hashes, const Trends& trends, const ItemSet& current,
               const std::deque<ItemIndex>& arrivals) {
  struct Census {
    uint32_t items = 0;
    uint32_t trait = UINT32_MAX;
  };
  absl::flat_hash_map<uint64_t, Census> census;
  for (const uint64_t hash : hashes.values()) ++census[hash].items;

  std::vector<uint64_t> shared;
  std::vector<uint32_t> row;
  for (size_t item = 0; item < hashes.size(); ++item) {
    shared.clear();
    std::ranges::copy_if(hashes[item], std::back_inserter(shared), [&](uint64_t hash) {
      return census[hash].items > 1 && census[hash].items < hashes.size();
    });
    std::ranges::stable_sort(shared, std::greater{},
                             [&](uint64_t hash) { return census[hash].items; });
    shared.resize(std::min(shared.size(), kTraitsPerItem));
    row.clear();
    for (const uint64_t hash : shared) {
      Census& entry = census[hash];
      if (entry.trait == UINT32_MAX) {
        entry.trait = traits_.size();
        traits_.push_back({.rarity = std::log(static_cast<float>(hashes.size()) /
                                              static_cast<float>(entry.items))});
      }
      row.push_back(entry.trait);
    }
    of_item_.Append(row);
  }
  FindLeaders(trends, current, arrivals);
}

void Traits::FindLeaders(const Trends& trends, const ItemSet& current,
                         const std::deque<ItemIndex>& arrivals) {
  std::vector<uint32_t> arrival(of_item_.size());  // The place among the arrivals, from 1.
  for (uint32_t place = 0; place < arrivals.size(); ++place) {
    arrival[Raw(arrivals[place])] = place + 1;
  }
  const auto arrival_of = [&](ItemIndex item) { return arrival[Raw(item)]; };

  const Rows<ItemIndex> members = of_item_.Transpose<ItemIndex>(
      traits_.size(), [](uint32_t trait) { return trait; },
      [](size_t item, uint32_t /*trait*/) { return static_cast<ItemIndex>(item); });
  const float mean =
      static_cast<float>(trends.interest()) / static_cast<float>(of_item_.size() + 1);
  std::vector<ItemIndex> oldest_first;
  for (size_t trait = 0; trait < traits_.size(); ++trait) {
    float interest = mean;  // One average item, so that a small group is not judged on luck.
    TopItems hottest(kHottestLeaders);
    std::vector<ItemIndex> leaders;
    oldest_first.assign(members[trait].begin(), members[trait].end());
    std::ranges::sort(std::ranges::stable_partition(oldest_first, std::logical_not{}, arrival_of),
                      {}, arrival_of);
    for (size_t i = oldest_first.size(); i-- > 0;) {
      const ItemIndex item = oldest_first[i];
      interest += static_cast<float>(trends[item].interest);
      if (!current.Contains(item)) continue;
      if (leaders.size() < kNewestLeaders) {
        leaders.push_back(item);
      } else {
        hottest.Offer(item, trends[item].Heat());
      }
    }
    traits_[trait].appeal = interest / static_cast<float>(members[trait].size() + 1);
    traits_[trait].share = (interest - mean) / static_cast<float>(trends.interest() + 1);
    for (const ScoredItem& hot : std::move(hottest).Take()) leaders.push_back(hot.item);
    leaders_.Append(leaders);
  }
}

}  // namespace longtail
