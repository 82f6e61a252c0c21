#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/attributes.h"
#include "core/base/ids.h"
#include "core/base/limits.h"
#include "core/engine/service.h"
#include "core/eval/spec.h"
#include "core/history/behavior.h"

namespace longtail {

// An item that a player can show from now on.
struct Arrival {
  ItemIndex item{};
  std::vector<float> features;  // May be empty.
  Attributes attributes;
};

// One occasion for a list.
struct Visit {
  uint64_t round = 0;
  Micros time = 0;
  std::optional<UserIndex> user;
  std::vector<float> x;  // The context, as the textbook policies take it.
  Attributes context;    // The same, as an app would send it.
  // What can be shown, if not all the items in stock; and perhaps the app's own estimate of each.
  std::vector<ItemIndex> candidates;
  std::vector<double> scores;
  size_t count = 1;
};

// What someone did with an item, in a list or by themselves.
struct Reaction {
  std::shared_ptr<const Visit> visit;
  ItemIndex item{};
  Micros time = 0;
  Behavior behavior = Behavior::kClick;
  double reward = 0;  // Above zero only if the item was in the visit's list.
};

struct Plan {
  std::vector<ItemIndex> list;
  // The policy as a mixture: with chance `random_share` a random list, and otherwise `intended`.
  std::vector<ItemIndex> intended;
  double random_share = 0;
};

// A bandit policy, as simulations and logs drive it. A showing counts at once as earning nothing,
// and a reaction corrects that when it comes. Not thread-safe.
class Player {
 public:
  virtual ~Player() = default;

  virtual absl::Status Stock(std::span<const Arrival> arrivals,
                             std::span<const ItemIndex> departures, Micros now) = 0;

  // Distinct items on offer, as many as the visit wants if there are that many. Learns nothing.
  virtual absl::StatusOr<Plan> Propose(const Visit& visit) = 0;

  // Learns that a list was shown, whoever made it.
  virtual absl::Status Show(const Visit& visit, std::span<const ItemIndex> list) = 0;

  // Proposes and shows.
  virtual absl::StatusOr<std::vector<ItemIndex>> Play(const Visit& visit);

  virtual absl::Status Hear(std::span<const Reaction> reactions, Micros now) = 0;

  // The reward that it expects of an item in the first slot, if it has a model.
  virtual std::optional<double> Estimate(const Visit& /*visit*/, ItemIndex /*item*/) {
    return std::nullopt;
  }

  // Where rewards are x·features, how far its model for this pair is from the true parameters.
  virtual std::optional<double> Distance(const Visit& /*visit*/, ItemIndex /*item*/) {
    return std::nullopt;
  }

  // If it has a budget, the list against which the budget is measured.
  virtual std::optional<std::vector<ItemIndex>> Greedy(const Visit& /*visit*/) {
    return std::nullopt;
  }
};

inline constexpr std::array<std::string_view, 15> kPlayerNames = {
    "moob",       "priced-moob", "linucb",      "epsilon-greedy", "thompson",
    "linucb-one", "linucb-ind",  "linucb-v",    "random",         "fixed",
    "trending",   "longtail",    "served-moob", "served-linucb",  "served-greedy"};

// The last four names are the engine's own policies. They use `service` if it is given, and
// otherwise an engine of their own.
absl::StatusOr<std::unique_ptr<Player>> MakePlayer(Spec& spec, uint64_t seed,
                                                   std::unique_ptr<Service> service = nullptr);

bool IsServed(const Spec& spec);

}  // namespace longtail
