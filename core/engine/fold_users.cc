#include "core/engine/fold_users.h"

#include <ranges>

#include "core/engine/validation.h"
#include "core/history/crowd.h"

namespace longtail {
namespace {

// Makes a key stand for a user, and gives them its history. Returns how many actions moved.
size_t Join(Tenant& tenant, const std::string& key, UserIndex user) {
  // Taken first, so that a request which sees the new owner also sees the whole history.
  const auto histories = tenant.histories.Write();
  const std::optional<UserIndex> former = tenant.users.Write()->Join(key, user);
  if (!former) return 0;
  const std::vector<Action> moved = histories->Take(*former);
  for (const Action& action : moved) histories->Add(user, action);
  return moved.size();
}

UserIndex Intern(Tenant& tenant, const std::string& key) {
  const auto known = tenant.users.Read()->Find(key);
  return known ? *known : tenant.users.Write()->Intern(key);
}

// Returns false if the user turns out to be a crowd.
bool JoinSession(Tenant& tenant, const Visitor& visitor, UserIndex user) {
  const std::string key = visitor.SessionKey();
  if (tenant.users.Read()->Find(key) == user) return true;
  const CrowdTest test(*tenant.users.Read(), user);
  if (test.HasCrowdsSessions(*tenant.histories.Read())) {
    tenant.users.Write()->MarkCrowd(user);
    return false;
  }
  Join(tenant, key, user);
  return true;
}

void PutUser(Tenant& tenant, User user) {
  const std::string key = Visitor{user.id}.Key();
  const auto users = tenant.users.Write();
  users->Lift(key);
  const UserIndex index = users->Intern(key);
  users->SetAttributes(index, std::move(user.attributes));
  users->UnmarkCrowd(index);
}

// Drops what waits in memory for visitors who have just been erased.
void DropErased(Tenant& tenant) {
  const auto users = tenant.users.Read();
  const auto is_erased = [&](const Visitor& visitor, Micros time) {
    return users->IsErased(visitor, time) ||
           users->IsErased({.session_id = visitor.session_id}, time);
  };
  tenant.logins.Write()->Drop([&](const Visitor& login) { return is_erased(login, INT64_MAX); });
  const auto waiting = tenant.waiting.Write();
  for (EarlyEvents* table : {&waiting->named, &waiting->unnamed}) {
    std::vector<uint64_t> erased;
    for (const auto& [serial, early] : table->by_serial()) {
      if (is_erased(early.event.visitor, early.heard)) erased.push_back(serial);
    }
    for (const uint64_t serial : erased) table->Take(serial);
  }
}

}  // namespace

Outcome FoldUsers(Tenant& tenant, UserUpserts& upserts) {
  for (User& user : upserts.users) PutUser(tenant, std::move(user));
  return {.accepted = upserts.users.size()};
}

Outcome FoldUsers(Tenant& tenant, const UserUpdates& updates) {
  Outcome outcome;
  for (const auto& [index, update] : std::views::enumerate(updates.users)) {
    const auto known = tenant.users.Read()->Find(Visitor{update.id}.Key());
    const Attributes before = known ? tenant.users.Read()->AttributesOf(*known) : Attributes();
    User user{update.id, WithChanges(before, update.attributes)};
    if (outcome.Count(index, Check(user))) PutUser(tenant, std::move(user));
  }
  return outcome;
}

absl::StatusOr<Outcome> FoldUsers(Tenant& tenant, const UserMerge& merge) {
  const Visitor from{merge.from_user_id};
  const Visitor into{merge.into_user_id};
  std::string key = from.Key();
  {
    const auto users = tenant.users.Read();
    if (users->IsErased(from) || users->IsErased(into)) {
      return Invalid("from_user_id or into_user_id was deleted");
    }
    if (const auto owner = users->Find(key)) key = users->Key(*owner);
  }
  const size_t moved = Join(tenant, key, Intern(tenant, into.Key()));
  tenant.counters.Write()->actions += moved;
  return Outcome{.accepted = moved};
}

Outcome FoldUsers(Tenant& tenant, const UserDeletion& deletion, Micros now) {
  const Users::Tombstone tombstone{.time = now, .ahead = tenant.counters.Read()->ahead};
  const auto user = tenant.users.Write()->Erase(deletion.visitor.Key(), tombstone);
  DropErased(tenant);
  if (!user) return {};
  const size_t erased = tenant.histories.Write()->Take(*user).size();
  tenant.counters.Write()->actions += erased;
  return {.accepted = 1};
}

std::optional<UserIndex> AdmitVisitor(Tenant& tenant, const Visitor& visitor) {
  const std::string key = visitor.Key();
  if (key.empty()) return std::nullopt;
  tenant.idleness.Write()->Use(visitor);
  const UserIndex user = Intern(tenant, key);
  if (visitor.user_id.empty()) return user;
  const bool is_crowd = tenant.users.Read()->IsMarkedCrowd(user);
  if (!is_crowd && (visitor.session_id.empty() || JoinSession(tenant, visitor, user))) return user;
  return AdmitVisitor(tenant, {.session_id = visitor.session_id});
}

}  // namespace longtail
