#include "core/engine/fold_events.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "core/engine/fold_items.h"
#include "core/engine/fold_users.h"
#include "core/engine/showings.h"

namespace longtail {
namespace {

constexpr size_t kMostTouches = 20'000;
// How far a client's clock may lag ours and its events still follow their showings.
constexpr Micros kSkew = 3 * kSecond;

// Applies events at one log time. The tenant's counters change when it is destroyed.
class EventFolder {
 public:
  EventFolder(Tenant& tenant, Micros now)
      : tenant_(tenant),
        now_(now),
        counters_(*tenant.counters.Read()),
        wall_(now - counters_.ahead) {}

  ~EventFolder() {
    *tenant_.counters.Write() = counters_;
    const auto touches = tenant_.touches.Write();
    touches_.resize(std::min(touches_.size(), kMostTouches - touches->size()));
    touches->insert(touches->end(), touches_.begin(), touches_.end());
  }

  EventFolder(const EventFolder&) = delete;
  EventFolder& operator=(const EventFolder&) = delete;

  uint64_t NextSerial() { return ++counters_.serial; }

  // Returns INVALID_ARGUMENT to reject the event.
  absl::Status Apply(Event& event, Ledger& ledger, const LogPoint& at, bool may_be_early) {
    event.time = std::min(event.time.value_or(wall_), wall_);
    RETURN_IF_ERROR(CheckErasure(event));
    ASSIGN_OR_RETURN(std::optional<KeptDecision> kept, FindDecision(event, ledger, at));
    if (kept) RETURN_IF_ERROR(Complete(event, kept->decision));
    const Crediting crediting = kept ? Credit(event, *kept, at.serial) : Crediting::kNone;
    if (crediting == Crediting::kChanged) ledger.UpdateDecision(at.tenant, *kept);

    const bool named = !event.recommendation_id.empty();
    const bool waits = may_be_early && (named ? !kept
                                              : crediting == Crediting::kNone &&
                                                    *event.time > wall_ - EarlyEvents::kPatience &&
                                                    !event.visitor.Key().empty());
    // Its list may say who it is from, and whether its item is only a candidate.
    const bool needs_list =
        waits && named &&
        (event.visitor.Key().empty() || !tenant_.catalog.Read()->Find(event.item_id));
    if (waits) tenant_.waiting.Write()->For(event).Add({event, at.serial, now_, !needs_list});
    if (named && !waits && crediting == Crediting::kNone) ++counters_.unmatched_rewards;
    if (!needs_list) Remember(event, kept || named);
    if (!event.id.empty()) ledger.RememberEvent(at, event.id);
    ++counters_.events;
    return absl::OkStatus();
  }

  // Ends an event's wait, with its decision or without one.
  void Resume(EarlyEvent& early, KeptDecision* kept) {
    Event& event = early.event;
    event.time = std::min(*event.time, wall_);
    if (!CheckErasure(event).ok()) return;
    const bool credited = kept != nullptr && Complete(event, kept->decision).ok() &&
                          Credit(event, *kept, NextSerial()) != Crediting::kNone;
    if (!credited && !event.recommendation_id.empty()) ++counters_.unmatched_rewards;
    if (!early.remembered) Remember(event, true);
  }

 private:
  enum class Crediting : uint8_t {
    kNone,  // The decision did not show the event's item, or did so too long ago.
    kUnchanged,
    kChanged,
  };

  absl::Status CheckErasure(Event& event) const {
    Visitor& visitor = event.visitor;
    const auto users = tenant_.users.Read();
    if (users->WasErasedAfter(visitor, *event.time)) {
      return Invalid(visitor.user_id.empty() ? "session_id" : "user_id", " was deleted");
    }
    if (users->WasErasedAfter({.session_id = visitor.session_id}, *event.time)) {
      visitor.session_id.clear();
    }
    return absl::OkStatus();
  }

  // A deleted user's decision must count for as little before it is purged as after.
  bool IsLive(const std::optional<KeptDecision>& kept) const {
    return kept && !tenant_.users.Read()->IsErased(kept->decision.visitor, kept->round.time);
  }

  absl::StatusOr<std::optional<KeptDecision>> FindDecision(const Event& event, Ledger& ledger,
                                                           const LogPoint& at) const {
    if (!event.recommendation_id.empty()) {
      ASSIGN_OR_RETURN(auto kept, ledger.FindDecision(at, event.recommendation_id));
      if (IsLive(kept)) return kept;
      return std::nullopt;
    }
    if (now_ - counters_.last_decision >= limits::kAttributionWindow ||
        wall_ - *event.time >= limits::kAttributionWindow) {
      return std::nullopt;
    }
    for (const std::string& key : {event.visitor.UserKey(), event.visitor.SessionKey()}) {
      if (key.empty()) continue;
      ASSIGN_OR_RETURN(auto kept, FindShowing(event, key, ledger, at));
      if (kept) return kept;
    }
    return std::nullopt;
  }

  // The latest list before the event that showed its item, or else the first just after it.
  absl::StatusOr<std::optional<KeptDecision>> FindShowing(const Event& event,
                                                          const std::string& key, Ledger& ledger,
                                                          const LogPoint& at) const {
    std::optional<KeptDecision> best;
    // The ledger goes by log time, and a replica's list can reach the log minutes late.
    for (Micros until = *event.time + counters_.ahead + EarlyEvents::kPatience;;) {
      ASSIGN_OR_RETURN(auto kept, ledger.FindShowing(at, key, event.item_id, until));
      if (!IsLive(kept)) return best;
      until = kept->round.time - 1;
      const bool before = kept->served <= *event.time;
      if (Follows(event, *kept)) best = std::move(kept);
      if (before) return best;
    }
  }

  // Whether the times allow that the list led to the event.
  bool Follows(const Event& event, const KeptDecision& kept) const {
    const auto guarded = tenant_.scenarios.Find(kept.decision.scenario);
    if (guarded == nullptr || now_ - kept.round.time > limits::kAttributionWindow) return false;
    const auto scenario = guarded->Read();
    const Micros delay = *event.time - kept.served;
    return kept.round.time >= scenario->born &&
           (!event.recommendation_id.empty() ||
            (delay >= -kSkew && delay <= scenario->settings.AttributionWindow()));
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

  Crediting Credit(const Event& event, KeptDecision& kept, uint64_t serial) const {
    const auto slot = std::ranges::find(kept.decision.slots, event.item_id, &Slot::item_id);
    if (slot == kept.decision.slots.end() || !Follows(event, kept)) return Crediting::kNone;
    const auto guarded = tenant_.scenarios.Find(kept.decision.scenario);
    const auto position = static_cast<uint32_t>(slot - kept.decision.slots.begin());
    return CreditShowing(tenant_, *guarded->Write(), kept, position, event,
                         {.serial = serial, .time = now_})
               ? Crediting::kChanged
               : Crediting::kUnchanged;
  }

  void Remember(const Event& event, bool followed_a_list) {
    if (event.item_id.empty()) return;
    const std::optional<UserIndex> user = AdmitVisitor(tenant_, event.visitor);
    auto item = tenant_.catalog.Read()->Find(event.item_id);
    if (item) tenant_.idleness.Write()->Use(*item);
    const bool candidate =
        item && (*tenant_.catalog.Read())[*item].standing == Standing::kCandidate;
    // What a caller only ever offered stays out of other lists, however often it is clicked, and
    // those clicks are for its arm alone. A purchase or a dislike still joins the history.
    const Behavior behavior = event.behavior.value_or(Behavior::kImpression);
    if (candidate && followed_a_list && behavior <= Behavior::kClick) return;
    if (!item || (candidate && !followed_a_list)) {
      item = AdmitItem(tenant_, {{.id = event.item_id}, Standing::kListed, now_}, now_);
    }
    if (behavior == Behavior::kImpression) return;

    const Action action{*event.time, behavior, *item, static_cast<float>(event.value)};
    ++counters_.actions;
    tenant_.listing.Write()->AddEvent(action.time, *item);
    if (!user) return tenant_.histories.Write()->AddAnonymous(action);
    tenant_.histories.Write()->Add(*user, action);
    touches_.push_back({*user, *item});
  }

  Tenant& tenant_;
  Micros now_;
  Counters counters_;
  Micros wall_;
  std::vector<Touch> touches_;
};

}  // namespace

absl::StatusOr<Outcome> FoldEvents(std::span<Event> events, std::string_view tenant_name,
                                   Tenant& tenant, Ledger& ledger, Micros now, bool may_be_early) {
  const Counters counters = *tenant.counters.Read();
  LogPoint at{tenant_name, counters.serial + 1, now, counters.born};
  std::vector<std::string_view> ids;
  ids.reserve(events.size());
  for (const Event& event : events) ids.emplace_back(event.id);
  ASSIGN_OR_RETURN(const std::vector<bool> seen, ledger.SeenEvents(at, ids));

  EventFolder folder(tenant, now);
  absl::flat_hash_set<std::string_view> accepted_ids(events.size());
  Outcome outcome;
  for (size_t i = 0; i < events.size(); ++i) {
    at.serial = folder.NextSerial();
    if (seen[i] || accepted_ids.contains(ids[i])) {
      ++outcome.duplicates;
      continue;
    }
    const absl::Status status = folder.Apply(events[i], ledger, at, may_be_early);
    if (!absl::IsInvalidArgument(status)) RETURN_IF_ERROR(status);
    if (outcome.Count(i, status) && !ids[i].empty()) accepted_ids.insert(ids[i]);
  }
  return outcome;
}

void FoldEarlyEvents(Tenant& tenant, KeptDecision& kept) {
  const Micros served = kept.served + tenant.counters.Read()->ahead;
  for (EarlyEvents WaitingRoom::* table : {&WaitingRoom::named, &WaitingRoom::unnamed}) {
    std::vector<EarlyEvent> taken = (*tenant.waiting.Write().*table).TakeFor(kept.decision, served);
    for (EarlyEvent& early : taken) EventFolder(tenant, kept.round.time).Resume(early, &kept);
  }
}

void DismissEarlyEvents(Tenant& tenant, Micros now) {
  for (EarlyEvents WaitingRoom::* table : {&WaitingRoom::named, &WaitingRoom::unnamed}) {
    const EarlyEvents& waiting = *tenant.waiting.Read().*table;  // Only the fold changes it.
    while (waiting.HasOverdue(now)) {
      EarlyEvent early = (*tenant.waiting.Write().*table).Take(waiting.by_serial().begin()->first);
      EventFolder(tenant, now).Resume(early, nullptr);
    }
  }
}

}  // namespace longtail
