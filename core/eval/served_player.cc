#include "core/eval/served_player.h"

#include <algorithm>

#include "absl/strings/numbers.h"

namespace longtail {
namespace {

std::vector<std::string> Ids(std::span<const ItemIndex> items) {
  std::vector<std::string> ids;
  ids.reserve(items.size());
  for (const ItemIndex item : items) ids.push_back(std::to_string(Raw(item)));
  return ids;
}

Visitor VisitorOf(const Visit& visit) {
  return {visit.user ? std::to_string(Raw(*visit.user)) : ""};
}

class ServedPlayer : public Player {
 public:
  ServedPlayer(Spec& spec, std::unique_ptr<Service> service) : service_(std::move(service)) {
    const std::string name = spec.name().substr(spec.name().find('-') + 1);
    settings_.policy = ParseName<Policy>("policy", name, kPolicyNames).value_or(Policy::kLongtail);
    if (settings_.policy == Policy::kLongtail) {
      settings_.budget = spec.Number("budget", settings_.Budget(), 0, 0.5);
    }
  }

  absl::Status Stock(std::span<const Arrival> arrivals, std::span<const ItemIndex> departures,
                     Micros now) override {
    if (!std::exchange(started_, true)) {
      RETURN_IF_ERROR(service_->Apply(ScenarioUpdate{std::string(kDefaultName), settings_}, now));
    }
    ItemUpserts upserts;
    for (const Arrival& arrival : arrivals) {
      upserts.items.push_back({std::to_string(Raw(arrival.item)), arrival.attributes});
    }
    if (!arrivals.empty()) RETURN_IF_ERROR(service_->Apply(std::move(upserts), now));
    return departures.empty() ? absl::OkStatus()
                              : service_->Apply(ItemDeletions{Ids(departures)}, now);
  }

  absl::StatusOr<Plan> Propose(const Visit& visit) override {
    ASSIGN_OR_RETURN(const auto list, List(Ask(visit, true), visit));
    return Plan{list, list};
  }

  // The items stay among their rivals, whose scores decide what the blend expects of them.
  absl::Status Show(const Visit& visit, std::span<const ItemIndex> list) override {
    Query query = Ask(visit, false);
    const std::vector<std::string> first = Ids(list);
    query.candidate_ids.insert(query.candidate_ids.begin(), first.begin(), first.end());
    query.candidate_scores.clear();
    query.count = list.size();
    query.policy = Policy::kExternal;
    return List(query, visit).status();
  }

  absl::StatusOr<std::vector<ItemIndex>> Play(const Visit& visit) override {
    return List(Ask(visit, false), visit);
  }

  absl::Status Hear(std::span<const Reaction> reactions, Micros now) override {
    EventBatch batch;
    for (const Reaction& reaction : reactions) {
      Event& event = batch.events.emplace_back(Event{.visitor = VisitorOf(*reaction.visit),
                                                     .item_id = std::to_string(Raw(reaction.item)),
                                                     .behavior = reaction.behavior,
                                                     .time = reaction.time});
      if (reaction.reward == 0) continue;
      event.recommendation_id = IdOf(*reaction.visit);
      event.reward = reaction.reward;
    }
    return batch.events.empty() ? absl::OkStatus() : service_->Apply(std::move(batch), now);
  }

  std::optional<double> Estimate(const Visit& visit, ItemIndex item) override {
    // A score is known only for what is listed, and all of a retrieved catalogue cannot be.
    if (visit.candidates.empty()) return std::nullopt;
    Query query = Ask(visit, true);
    query.count = std::min(visit.candidates.size(), limits::kCount);
    query.policy = Policy::kGreedy;
    const Decision decision = service_->Recommend(query, visit.time).value_or(Decision{});
    const auto slot = std::ranges::find(decision.slots, std::to_string(Raw(item)), &Slot::item_id);
    return slot == decision.slots.end() ? std::nullopt : std::optional<double>(slot->score);
  }

  std::optional<std::vector<ItemIndex>> Greedy(const Visit& visit) override {
    if (settings_.policy != Policy::kLongtail) return std::nullopt;
    Query query = Ask(visit, true);
    query.policy = Policy::kGreedy;
    auto list = List(query, visit);
    return list.ok() ? std::optional(*std::move(list)) : std::nullopt;
  }

 private:
  static std::string IdOf(const Visit& visit) { return std::to_string(visit.round); }

  static Query Ask(const Visit& visit, bool dry_run) {
    return {.visitor = VisitorOf(visit),
            .count = visit.count,
            .context = visit.context,
            .candidate_ids = Ids(visit.candidates),
            .candidate_scores = visit.scores,
            .allow_repeats = true,
            .dry_run = dry_run,
            .recommendation_id = IdOf(visit)};
  }

  absl::StatusOr<std::vector<ItemIndex>> List(const Query& query, const Visit& visit) {
    ASSIGN_OR_RETURN(const Decision decision, service_->Recommend(query, visit.time));
    std::vector<ItemIndex> list;
    for (const Slot& slot : decision.slots) {
      uint32_t item = 0;
      if (!absl::SimpleAtoi(slot.item_id, &item)) {
        return absl::InternalError("the tenant has items of its own");
      }
      list.push_back(ItemIndex{item});
    }
    return list;
  }

  std::unique_ptr<Service> service_;
  ScenarioSettings settings_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Player> MakeServedPlayer(Spec& spec, std::unique_ptr<Service> service) {
  return std::make_unique<ServedPlayer>(spec, std::move(service));
}

}  // namespace longtail
