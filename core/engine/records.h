#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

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
};

struct EventBatch {
  std::vector<Event> events;
};

struct Slot {
  std::string item_id;
  float score = 0;
  float propensity = 1;
  float log_share = 0;
  float expected = 0;  // m
  float factor = 1;    // By which the item's arm corrected that.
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
};

struct ItemUpserts {
  std::vector<Item> items;
};

struct ItemDeletions {
  std::vector<std::string> item_ids;
};

struct User {
  std::string id;
  Attributes attributes;
};

struct UserUpserts {
  std::vector<User> users;
};

struct UserDeletion {
  std::string user_id;
};

struct ScenarioUpdate {
  std::string scenario;
  ScenarioSettings settings;
};

using Change = std::variant<EventBatch, Decision, ItemUpserts, ItemDeletions, UserUpserts,
                            UserDeletion, ScenarioUpdate>;

struct Record {
  std::string tenant;
  Change change;
  Micros time = 0;  // Log time, which never goes back.
};

struct Rejection {
  size_t index = 0;
  std::string reason;
};

// What folding a record did with its rows.
struct Outcome {
  uint64_t accepted = 0;
  uint64_t duplicates = 0;
  std::vector<Rejection> rejected;
};

}  // namespace longtail
