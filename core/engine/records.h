#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/bandit/bandit.h"
#include "core/base/attributes.h"
#include "core/catalog/catalog.h"
#include "core/engine/settings.h"
#include "core/history/behavior.h"
#include "core/history/users.h"

// Every change to a tenant is one of these, appended to the log and then folded.
namespace longtail {

struct Event {
  std::string id;
  Visitor visitor;
  std::string item_id;
  std::optional<Behavior> behavior;
  std::optional<Micros> time;  // As the client claims it; the log's time if unset.
  double value = 0;
  std::string recommendation_id;
  std::optional<double> reward;
  std::string custom_behavior;  // The name of one that the settings add; `behavior` is its like.
};

struct EventBatch {
  std::vector<Event> events;
};

struct Slot {
  std::string item_id;
  float score = 0;
  float propensity = 1;
  Showing showing;
};

// Why an item is in a list. Its score is the shared reward, the correction and the boost together.
struct Explanation {
  Source source = Source::kCatalog;
  float blend_share = 0;
  float shared_reward = 0;
  float arm_correction = 0;
  float boost = 0;
  float exploration = 0;
  float exposure_price = 0;
  bool random = false;
};

// A list that was served. It carries all that the fold needs of the models that made it, so that
// the fold never reads learned state.
struct Decision {
  std::string id;
  Visitor visitor;
  std::string scenario;
  Policy policy = Policy::kLongtail;
  Attributes context;  // The request's, and the user's attributes.
  std::vector<Slot> slots;
  // What could have been shown: items that the tenant knew, and candidates that it did not.
  std::vector<ItemIndex> shortlist;
  std::vector<std::string> new_item_ids;
  float context_effect = 1;
  float greedy_reward = 0;  // Expected of the best list.
  float served_reward = 0;  // Expected of this one.
  std::string variant;
  uint32_t cluster = 0;
  bool counts_on_impression = false;
  Micros tenant_born = 0;
  std::vector<Item> candidates;       // Those that the request gave attributes.
  bool logs_in = false;               // Whether its session has yet to join its user. Not stored.
  std::vector<std::string> warnings;  // Not stored.
  std::vector<Explanation> explanations;  // For each slot, if they were asked for. Not stored.
};

struct ItemUpserts {
  std::vector<Item> items;
};

// What is unset stays as it was, unless the attributes are replaced: then the whole item is.
struct ItemUpdate {
  // Unset, or the window's new edge, which may be none.
  using Edge = std::optional<std::optional<Micros>>;

  std::string id;
  AttributeChanges attributes;
  std::optional<bool> hidden;
  Edge available_from;
  Edge available_until;

  Item Applied(const Item& item) const {
    static const Item kBlank;
    const Item& kept = attributes.replaces ? kBlank : item;
    return {id, WithChanges(item.attributes, attributes), hidden.value_or(kept.hidden),
            available_from.value_or(kept.available_from),
            available_until.value_or(kept.available_until)};
  }
};

struct ItemUpdates {
  std::vector<ItemUpdate> items;
};

struct ItemDeletions {
  std::vector<std::string> item_ids;
  std::optional<Micros> written_before;  // And all the items that have not been written since.
};

struct User {
  std::string id;
  Attributes attributes;
};

struct UserUpserts {
  std::vector<User> users;
};

struct UserUpdate {
  std::string id;
  AttributeChanges attributes;
};

struct UserUpdates {
  std::vector<UserUpdate> users;
};

struct UserMerge {
  std::string from_user_id;
  std::string into_user_id;
};

struct UserDeletion {
  Visitor visitor;
};

struct ScenarioUpdate {
  std::string scenario;
  ScenarioSettings settings;
  bool reset = false;  // Whether all but the variants go back to their defaults first.
};

struct ScenarioDeletion {
  std::string scenario;
};

struct TenantUpdate {
  TenantSettings settings;
  bool sets_goal = false;
};

struct TenantDeletion {};

// Forgets, once a day, what has long been idle. It carries its rule, so that every release and
// every replica forgets the same.
struct Sweep {
  uint32_t kept = 100'000;  // Of each kind, however idle.
  uint32_t item_days = 30;  // Deleted items and mere candidates. Decisions name them for a week.
  uint32_t session_days = 90;
  uint32_t tombstone_days = 365;
};

using Change = std::variant<EventBatch, Decision, ItemUpserts, ItemDeletions, UserUpserts,
                            UserMerge, UserDeletion, ScenarioUpdate, TenantUpdate, TenantDeletion,
                            Sweep, ItemUpdates, UserUpdates, ScenarioDeletion>;

struct Record {
  std::string tenant;
  Change change;
  Micros time = 0;  // Log time, which never goes back.
  // When a replica made it, by the wall clock. Unset on one node, where records reach the log in
  // the order made.
  std::optional<Micros> made;
  // By how much log time is ahead of the wall clock. It grows when a clock that was wrong is put
  // right, so that log time need not go back.
  Micros ahead = 0;
};

struct Rejection {
  size_t index = 0;
  std::string reason;
};

// What folding a record did with its rows.
struct Outcome {
  // Counts a row as accepted or rejected, and returns whether it was accepted.
  bool Count(size_t index, const absl::Status& status) {
    if (!status.ok()) rejected.push_back({index, std::string(status.message())});
    accepted += status.ok() ? 1 : 0;
    return status.ok();
  }

  uint64_t accepted = 0;
  uint64_t duplicates = 0;
  std::vector<Rejection> rejected;
  Micros time = 0;  // The record's.
};

}  // namespace longtail
