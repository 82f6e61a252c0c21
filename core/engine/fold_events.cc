#include "core/engine/fold_events.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "core/engine/fold.h"
#include "core/engine/showings.h"

namespace longtail {
namespace {

constexpr size_t kMostTouches = 20'000;
// How far a client's clock may lag ours and its events still follow their showings.
constexpr Micros kLag = 5 * kMinute;

class EventFolder {
 public:
  EventFolder(Tenant& tenant, Ledger& ledger, const LogPoint& start)
      : tenant_(tenant), ledger_(ledger), at_(start), counters_(*tenant.counters.Read()) {}

  // Returns INVALID_ARGUMENT to reject the event.
  absl::Status Apply(Event& event, uint64_t serial) {
    at_.serial = serial;
    const Micros time = std::min(event.time.value_or(at_.time), at_.time);
    RETURN_IF_ERROR(CheckErasure(event.visitor, time));
    ASSIGN_OR_RETURN(std::optional<KeptDecision> kept, FindDecision(event, time));
    if (kept && tenant_.users.Read()->IsErased(kept->decision.visitor, kept->round.time)) {
      kept.reset();
    }
    if (kept) RETURN_IF_ERROR(Complete(event, kept->decision));
    const bool credited = kept && Credit(event, time, *kept);
    if (!credited && !event.recommendation_id.empty()) ++counters_.unmatched_rewards;
    if (!event.item_id.empty()) Remember(event, time, kept || !event.recommendation_id.empty());
    if (!event.id.empty()) ledger_.RememberEvent(at_, event.id);
    ++counters_.events;
    return absl::OkStatus();
  }

  void Finish(size_t events) {
    counters_.serial += events;
    *tenant_.counters.Write() = counters_;
    const auto touches = tenant_.touches.Write();
    touches_.resize(std::min(touches_.size(), kMostTouches - touches->size()));
    touches->insert(touches->end(), touches_.begin(), touches_.end());
  }

 private:
  absl::Status CheckErasure(Visitor& visitor, Micros time) const {
    const auto users = tenant_.users.Read();
    if (users->IsErased(visitor, time)) {
      return Invalid(visitor.user_id.empty() ? "session_id" : "user_id", " was deleted");
    }
    if (users->IsErased(Visitor{.session_id = visitor.session_id}, time)) {
      visitor.session_id.clear();
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<KeptDecision>> FindDecision(const Event& event, Micros time) const {
    if (!event.recommendation_id.empty()) return ledger_.FindDecision(at_, event.recommendation_id);
    const Micros horizon = at_.time - limits::kAttributionWindow;
    if (counters_.last_decision <= horizon || time <= horizon) return std::nullopt;
    for (const std::string& key : {event.visitor.UserKey(), event.visitor.SessionKey()}) {
      if (key.empty()) continue;
      ASSIGN_OR_RETURN(auto kept, ledger_.FindShowing(at_, key, event.item_id, time + kLag));
      if (kept) return kept;
    }
    return std::nullopt;
  }

  // Fills in what the event left for its decision to say.
  static absl::Status Complete(Event& event, const Decision& decision) {
    if (event.item_id.empty()) {
      if (decision.slots.size() != 1) {
        return Invalid("item_id is required: the recommendation had ", decision.slots.size(),
                       " items");
      }
      event.item_id = decision.slots[0].item_id;
    }
    if (event.visitor.Key().empty()) event.visitor = decision.visitor;
    return absl::OkStatus();
  }

  // Returns whether the decision showed the event's item, recently enough.
  bool Credit(const Event& event, Micros time, KeptDecision& kept) const {
    const auto slot = std::ranges::find(kept.decision.slots, event.item_id, &Slot::item_id);
    const auto guarded = tenant_.scenarios.Find(kept.decision.scenario);
    if (slot == kept.decision.slots.end() || guarded == nullptr ||
        (event.recommendation_id.empty() &&
         time - kept.round.time > guarded->Read()->settings.AttributionWindow()) ||
        at_.time - kept.round.time > limits::kAttributionWindow) {
      return false;
    }
    const auto position = static_cast<uint32_t>(slot - kept.decision.slots.begin());
    if (CreditShowing(tenant_, *guarded->Write(), kept, position, event, at_)) {
      ledger_.UpdateDecision(at_.tenant, kept);
    }
    return true;
  }

  void Remember(const Event& event, Micros time, bool followed_a_list) {
    const std::optional<UserIndex> user = AdmitVisitor(tenant_, event.visitor);
    auto item = tenant_.catalog.Read()->Find(event.item_id);
    const bool candidate =
        item && (*tenant_.catalog.Read())[*item].standing == Standing::kCandidate;
    // What a caller only ever offered stays out of other lists, however often it is clicked, and
    // those clicks are for its arm alone. A purchase or a dislike still joins the history.
    const Behavior behavior = event.behavior.value_or(Behavior::kImpression);
    if (candidate && followed_a_list && behavior <= Behavior::kClick) return;
    if (!item || (candidate && !followed_a_list)) {
      item = PutItem(tenant_, {{.id = event.item_id}, Standing::kListed, at_.time}, at_.time);
    }
    if (behavior == Behavior::kImpression) return;

    const Action action{time, behavior, *item, static_cast<float>(event.value)};
    ++counters_.actions;

    if (!user) return tenant_.histories.Write()->AddAnonymous(action);
    tenant_.histories.Write()->Add(*user, action);
    touches_.push_back({*user, *item});
  }

  Tenant& tenant_;
  Ledger& ledger_;
  LogPoint at_;
  Counters counters_;
  std::vector<Touch> touches_;
};

}  // namespace

absl::StatusOr<Outcome> FoldEvents(std::span<Event> events, std::string_view tenant_name,
                                   Tenant& tenant, Ledger& ledger, Micros now) {
  const Counters counters = *tenant.counters.Read();
  const LogPoint start{tenant_name, counters.serial + 1, now, counters.born};
  std::vector<std::string_view> ids;
  ids.reserve(events.size());
  for (const Event& event : events) ids.emplace_back(event.id);
  ASSIGN_OR_RETURN(const std::vector<bool> seen, ledger.SeenEvents(start, ids));

  EventFolder folder(tenant, ledger, start);
  absl::flat_hash_set<std::string_view> accepted_ids(events.size());
  Outcome outcome;
  for (size_t i = 0; i < events.size(); ++i) {
    if (seen[i] || accepted_ids.contains(ids[i])) {
      ++outcome.duplicates;
      continue;
    }
    const absl::Status status = folder.Apply(events[i], start.serial + i);
    if (absl::IsInvalidArgument(status)) {
      outcome.rejected.push_back({i, std::string(status.message())});
      continue;
    }
    RETURN_IF_ERROR(status);
    if (!ids[i].empty()) accepted_ids.insert(ids[i]);
    ++outcome.accepted;
  }
  folder.Finish(events.size());
  return outcome;
}

}  // namespace longtail
