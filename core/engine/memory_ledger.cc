#include "core/engine/memory_ledger.h"

#include <algorithm>

#include "core/base/status.h"

namespace longtail {

absl::StatusOr<std::vector<bool>> MemoryLedger::SeenEvents(const LogPoint& /*at*/,
                                                           std::span<const std::string_view> ids) {
  std::vector<bool> seen(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) seen[i] = event_ids_.contains(Absl(ids[i]));
  return seen;
}

void MemoryLedger::RememberEvent(const LogPoint& /*at*/, std::string_view id) {
  event_ids_.emplace(std::string(id));
}

void MemoryLedger::AddDecision(std::string_view /*tenant*/, const KeptDecision& kept) {
  if (decisions_.size() == kMostDecisions) {
    const KeptDecision& oldest = decisions_.front();
    if (by_id_[oldest.decision.id] <= oldest.round.serial) by_id_.erase(oldest.decision.id);
    decisions_.pop_front();
  }
  decisions_.push_back(kept);
  by_id_[kept.decision.id] = kept.round.serial;
  for (const std::string& key :
       {kept.decision.visitor.UserKey(), kept.decision.visitor.SessionKey()}) {
    if (key.empty()) continue;
    std::vector<uint64_t>& serials = by_visitor_[key];
    if (serials.size() == kSearchedDecisions) serials.erase(serials.begin());
    serials.push_back(kept.round.serial);
  }
}

void MemoryLedger::UpdateDecision(std::string_view /*tenant*/, const KeptDecision& kept) {
  if (KeptDecision* stored = Find(kept.round.serial)) *stored = kept;
}

absl::StatusOr<std::optional<KeptDecision>> MemoryLedger::FindDecision(const LogPoint& /*at*/,
                                                                       std::string_view id) {
  const auto found = by_id_.find(Absl(id));
  if (found == by_id_.end()) return std::nullopt;
  return *Find(found->second);
}

absl::StatusOr<std::optional<KeptDecision>> MemoryLedger::FindShowing(const LogPoint& /*at*/,
                                                                      std::string_view visitor_key,
                                                                      std::string_view item_id,
                                                                      Micros until) {
  const auto found = by_visitor_.find(Absl(visitor_key));
  if (found == by_visitor_.end()) return std::nullopt;
  for (size_t i = found->second.size(); i-- > 0;) {
    const KeptDecision* kept = Find(found->second[i]);
    if (kept == nullptr) break;
    if (kept->round.time <= until &&
        std::ranges::contains(kept->decision.slots, item_id, &Slot::item_id)) {
      return *kept;
    }
  }
  return std::nullopt;
}

KeptDecision* MemoryLedger::Find(uint64_t serial) {
  const auto found = std::ranges::lower_bound(
      decisions_, serial, {}, [](const KeptDecision& kept) { return kept.round.serial; });
  return found != decisions_.end() && found->round.serial == serial ? &*found : nullptr;
}

}  // namespace longtail
