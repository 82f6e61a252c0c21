#include "core/history/users.h"

#include <utility>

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

std::optional<UserIndex> Users::Join(const std::string& session_key, UserIndex user) {
  joined_[session_key] = user;
  const auto session = keys_.Find(session_key);
  if (session) keys_.Erase(*session);
  return session;
}

void Users::Erase(UserIndex user) {
  named_ -= Key(user).starts_with('u') ? 1 : 0;
  keys_.Erase(user);
  attributes_.erase(user);
  absl::erase_if(joined_, [&](const auto& session) { return session.second == user; });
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
