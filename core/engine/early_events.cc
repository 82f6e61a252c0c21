#include "core/engine/early_events.h"

#include <algorithm>
#include <set>

#include "core/base/hash.h"

namespace longtail {
namespace {

std::vector<uint64_t> HashKeys(const std::string& list_id, const Visitor& visitor) {
  std::vector<uint64_t> hashes;
  if (!list_id.empty()) hashes.push_back(StableHash(list_id, 1));
  if (!visitor.user_id.empty()) hashes.push_back(StableHash(visitor.user_id, 2));
  if (!visitor.session_id.empty()) hashes.push_back(StableHash(visitor.session_id, 3));
  return hashes;
}

std::vector<uint64_t> HashKeys(const Event& event) {
  return HashKeys(event.recommendation_id,
                  event.recommendation_id.empty() ? event.visitor : Visitor{});
}

}  // namespace

void EarlyEvents::Add(EarlyEvent early) {
  const uint64_t serial = early.serial;
  for (const uint64_t hash : HashKeys(early.event)) index_.emplace(hash, serial);
  events_.emplace_hint(events_.end(), serial, std::move(early));
}

std::vector<EarlyEvent> EarlyEvents::TakeFor(const Decision& decision, Micros served) {
  if (events_.empty()) return {};
  std::set<uint64_t> serials;
  for (const uint64_t hash : HashKeys(decision.id, decision.visitor)) {
    for (auto entry = std::reverse_iterator(index_.upper_bound({hash, UINT64_MAX}));
         entry != index_.rend() && entry->first == hash; ++entry) {
      const EarlyEvent& early = events_.at(entry->second);
      const bool named = !early.event.recommendation_id.empty();
      if (!named && early.heard <= served) break;
      if (named || std::ranges::contains(decision.slots, early.event.item_id, &Slot::item_id)) {
        serials.insert(early.serial);
      }
    }
  }
  std::vector<EarlyEvent> taken;
  taken.reserve(serials.size());
  for (const uint64_t serial : serials) taken.push_back(Take(serial));
  return taken;
}

EarlyEvent EarlyEvents::Take(uint64_t serial) {
  EarlyEvent early = std::move(events_.extract(serial).mapped());
  for (const uint64_t hash : HashKeys(early.event)) index_.erase({hash, serial});
  return early;
}

}  // namespace longtail
