#include "core/history/fatigue.h"

#include <algorithm>
#include <utility>

namespace longtail {

void Fatigue::Show(uint64_t visitor, ItemIndex item, Micros now, Micros rest) {
  constexpr size_t kVisitors = 100'000;
  constexpr size_t kItemsEach = 128;
  auto& [recent, older] = generations;
  if (!recent.contains(visitor)) {
    auto known = older.extract(visitor);
    if (recent.size() == kVisitors) older = std::exchange(recent, {});
    if (known) recent.insert(std::move(known));
  }
  std::vector<Entry>& entries = recent[visitor];
  auto entry = std::ranges::find(entries, item, &Entry::item);
  if (entry == entries.end()) {
    // An item seen once is the least likely to need its rest.
    const auto weight = [&](const Entry& other) {
      return std::pair(now - other.shown < rest && other.ignored > 1, other.shown);
    };
    entry = entries.size() < kItemsEach ? entries.emplace(entry)
                                        : std::ranges::min_element(entries, {}, weight);
    *entry = {item};
  }
  *entry = {item, now - entry->shown < rest ? entry->ignored + 1 : 1, now};
}

void Fatigue::Answer(uint64_t visitor, ItemIndex item) {
  for (auto& generation : generations) {
    const auto found = generation.find(visitor);
    if (found != generation.end()) {
      std::erase_if(found->second, [&](const Entry& entry) { return entry.item == item; });
    }
  }
}

void Fatigue::Forget(const ItemSet& items) {
  for (auto& generation : generations) {
    for (auto& [visitor, entries] : generation) {
      std::erase_if(entries, [&](const Entry& entry) { return items.Contains(entry.item); });
    }
  }
}

std::vector<ItemIndex> Fatigue::Tired(uint64_t visitor, uint32_t times, Micros since) const {
  std::vector<ItemIndex> tired;
  for (const auto& generation : generations) {
    const auto found = generation.find(visitor);
    if (found == generation.end()) continue;
    for (const Entry& entry : found->second) {
      if (entry.ignored >= times && entry.shown > since) tired.push_back(entry.item);
    }
  }
  return tired;
}

}  // namespace longtail
