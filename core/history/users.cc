#include "core/history/users.h"

#include <utility>

#include "core/base/hash.h"
#include "core/base/status.h"

namespace longtail {

std::optional<UserIndex> Users::Find(std::string_view key) const {
  if (const auto user = keys_.Find(key)) return user;
  const auto found = joined_.find(Absl(key));
  return found == joined_.end() ? std::nullopt : std::optional(found->second);
}

UserIndex Users::Intern(std::string_view key) {
  if (const auto user = Find(key)) return *user;
  named_ += key.starts_with('u') ? 1 : 0;
  return keys_.Intern(key);
}

std::optional<UserIndex> Users::Join(const std::string& key, UserIndex user) {
  const std::optional<UserIndex> before = Find(key);
  if (before == user) return std::nullopt;
  const std::optional<UserIndex> own = keys_.Find(key);
  const std::vector<std::string> moved = own ? KeysOf(*own) : std::vector{key};
  if (own) {
    SetAttributes(user, Overlay(AttributesOf(user), AttributesOf(*own)));
    Forget(*own);
  } else if (before) {
    aliases_[*before].erase(key);
  }
  for (const std::string& alias : moved) {
    joined_[alias] = user;
    aliases_[user].insert(alias);
  }
  return own;
}

std::vector<std::string> Users::KeysOf(UserIndex user) const {
  std::vector<std::string> keys = {Key(user)};
  if (const auto found = aliases_.find(user); found != aliases_.end()) {
    keys.append_range(found->second);
  }
  return keys;
}

std::vector<std::string> Users::KeysOf(const std::string& key) const {
  if (const auto user = Find(key)) return KeysOf(*user);
  return {key};
}

std::optional<UserIndex> Users::Erase(const std::string& key, Tombstone tombstone) {
  const std::optional<UserIndex> user = Find(key);
  for (const std::string& each : KeysOf(key)) {
    tombstones_[StableHash128(each)] = tombstone;
    joined_.erase(each);
  }
  if (user) Forget(*user);
  return user;
}

void Users::Lift(std::string_view key) {
  if (const auto found = tombstones_.find(StableHash128(key)); found != tombstones_.end()) {
    found->second.lifted = true;
  }
}

std::optional<UserIndex> Users::ForgetSession(const std::string& key) {
  const std::optional<UserIndex> own = keys_.Find(key);
  if (own) Forget(*own);
  if (const auto alias = joined_.extract(key)) aliases_[alias.mapped()].erase(key);
  return own;
}

const Users::Tombstone* Users::TombstoneOf(const Visitor& visitor) const {
  if (tombstones_.empty()) return nullptr;
  const auto found = tombstones_.find(StableHash128(visitor.Key()));
  return found == tombstones_.end() ? nullptr : &found->second;
}

bool Users::IsErased(const Visitor& visitor, Micros time) const {
  const Tombstone* tombstone = TombstoneOf(visitor);
  return tombstone != nullptr && (!tombstone->lifted || time <= tombstone->time);
}

bool Users::WasErasedAfter(const Visitor& visitor, Micros wall) const {
  const Tombstone* tombstone = TombstoneOf(visitor);
  return tombstone != nullptr && IsErased(visitor, wall + tombstone->ahead);
}

void Users::MarkCrowd(UserIndex user) {
  crowds_.insert(user);
  for (const std::string& key : KeysOf(user)) {
    if (Visitor::IsSessionKey(key)) ForgetSession(key);
  }
}

size_t Users::Aliases(UserIndex user) const {
  const auto found = aliases_.find(user);
  return found == aliases_.end() ? 0 : found->second.size();
}

void Users::Forget(UserIndex user) {
  named_ -= Key(user).starts_with('u') ? 1 : 0;
  keys_.Erase(user);
  aliases_.erase(user);
  attributes_.erase(user);
  crowds_.erase(user);
}

void Users::SetAttributes(UserIndex user, Attributes attributes) {
  if (attributes.empty()) {
    attributes_.erase(user);
  } else {
    attributes_[user] = std::move(attributes);
  }
}

Attributes Users::AttributesOf(UserIndex user) const {
  const auto found = attributes_.find(user);
  return found == attributes_.end() ? Attributes{} : found->second;
}

}  // namespace longtail
