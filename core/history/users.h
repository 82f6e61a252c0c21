#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/attributes.h"
#include "core/base/id_table.h"
#include "core/base/ids.h"

namespace longtail {

// Who a call is about. Either id or both may be empty.
struct Visitor {
  std::string user_id;
  std::string session_id;

  // Users and sessions share one table, under keys that cannot collide. An empty id has no key.
  std::string UserKey() const { return user_id.empty() ? "" : "u" + user_id; }
  std::string SessionKey() const { return session_id.empty() ? "" : "s" + session_id; }
  std::string Key() const { return user_id.empty() ? SessionKey() : UserKey(); }

  bool operator==(const Visitor&) const = default;
};

// A tenant's users and sessions. Not thread-safe.
class Users {
 public:
  // The owner of a key's history: for a session that has joined a user, that user.
  std::optional<UserIndex> Find(std::string_view key) const;
  std::optional<UserIndex> FindUnjoined(std::string_view key) const { return keys_.Find(key); }
  UserIndex Intern(std::string_view key);

  // Makes `session_key` stand for `user`. Returns the index that held its history until now.
  std::optional<UserIndex> Join(const std::string& session_key, UserIndex user);

  // Forgets a user, with their attributes and joined sessions.
  void Erase(UserIndex user);

  void SetAttributes(UserIndex user, Attributes attributes);
  Attributes AttributesOf(UserIndex user) const;

  // Empty once erased.
  const std::string& Key(UserIndex user) const { return keys_.Id(user); }
  const absl::flat_hash_map<std::string, UserIndex>& joined() const { return joined_; }
  size_t size() const { return keys_.size(); }
  size_t named() const { return named_; }  // Users, not sessions.

 private:
  IdTable<UserIndex> keys_;
  absl::flat_hash_map<std::string, UserIndex> joined_;
  absl::flat_hash_map<UserIndex, Attributes> attributes_;
  size_t named_ = 0;
};

}  // namespace longtail
