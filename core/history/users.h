#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/base/attributes.h"
#include "core/base/id_table.h"
#include "core/base/ids.h"
#include "core/base/time.h"

namespace longtail {

// Who a call is about. Either id or both may be empty.
struct Visitor {
  std::string user_id;
  std::string session_id;

  // Users and sessions share one table, under keys that cannot collide. An empty id has no key.
  std::string UserKey() const { return user_id.empty() ? "" : "u" + user_id; }
  std::string SessionKey() const { return session_id.empty() ? "" : "s" + session_id; }
  std::string Key() const { return user_id.empty() ? SessionKey() : UserKey(); }

  static bool IsSessionKey(std::string_view key) { return key.starts_with('s'); }
  static Visitor OfKey(std::string_view key) {
    if (key.empty()) return {};
    const std::string id(key.substr(1));
    return key[0] == 'u' ? Visitor{.user_id = id} : Visitor{.session_id = id};
  }

  bool operator==(const Visitor&) const = default;
};

// A tenant's users and sessions. Not thread-safe.
class Users {
 public:
  // All that is kept of a deleted key, under its hash.
  struct Tombstone {
    Micros time = 0;
    bool lifted = false;  // The key is in use again, for events after that time.
    Micros ahead = 0;     // Of that log time over the wall clock.
  };
  using Tombstones = absl::flat_hash_map<std::array<char, 16>, Tombstone>;

  // The owner of a key's history: for a joined session or a merged id, the user that it stands for.
  std::optional<UserIndex> Find(std::string_view key) const;
  std::optional<UserIndex> FindUnjoined(std::string_view key) const { return keys_.Find(key); }
  UserIndex Intern(std::string_view key);

  // Makes `key`, and all that stood for it, stand for `user`. Returns the index that held its
  // history until now.
  std::optional<UserIndex> Join(const std::string& key, UserIndex user);

  // The user's own key, and then those that stand for it.
  std::vector<std::string> KeysOf(UserIndex user) const;
  // The same for a key's user. An unknown key stands alone.
  std::vector<std::string> KeysOf(const std::string& key) const;

  // Forgets a key's user with all of their keys, and leaves a tombstone for each, even if the key
  // was unknown. Returns the index that they had.
  std::optional<UserIndex> Erase(const std::string& key, Tombstone tombstone);
  void Lift(std::string_view key);

  // Leaves no tombstone. Returns the session's index, unless it had joined a user.
  std::optional<UserIndex> ForgetSession(const std::string& key);

  // Whether a tombstone covers the visitor at that log time, or else now.
  bool IsErased(const Visitor& visitor, Micros time = INT64_MAX) const;
  // The same for what they did at a time on the wall clock.
  bool WasErasedAfter(const Visitor& visitor, Micros wall) const;

  // Marks an id as one that many people share, and lets go of the sessions that had joined it.
  void MarkCrowd(UserIndex user);
  void UnmarkCrowd(UserIndex user) { crowds_.erase(user); }
  bool IsMarkedCrowd(UserIndex user) const { return crowds_.contains(user); }
  const absl::flat_hash_set<UserIndex>& marked_crowds() const { return crowds_; }
  // How many keys stand for the user, beside their own.
  size_t Aliases(UserIndex user) const;

  void SetAttributes(UserIndex user, Attributes attributes);
  Attributes AttributesOf(UserIndex user) const;

  // Empty once erased.
  const std::string& Key(UserIndex user) const { return keys_.Id(user); }
  const absl::flat_hash_map<std::string, UserIndex>& joined() const { return joined_; }
  const IdTable<UserIndex>& ids() const { return keys_; }
  IdTable<UserIndex>& ids() { return keys_; }
  const Tombstones& tombstones() const { return tombstones_; }
  Tombstones& tombstones() { return tombstones_; }
  size_t size() const { return keys_.size(); }
  size_t named() const { return named_; }  // Users, not sessions.

 private:
  void Forget(UserIndex user);
  const Tombstone* TombstoneOf(const Visitor& visitor) const;

  IdTable<UserIndex> keys_;
  absl::flat_hash_map<std::string, UserIndex> joined_;
  absl::flat_hash_map<UserIndex, std::set<std::string>> aliases_;  // The same, the other way.
  absl::flat_hash_map<UserIndex, Attributes> attributes_;
  absl::flat_hash_set<UserIndex> crowds_;
  Tombstones tombstones_;
  size_t named_ = 0;
};

}  // namespace longtail
