#pragma once

#include "core/engine/records.h"
#include "core/engine/tenant.h"

// The part of Fold that changes users and sessions.
namespace longtail {

Outcome FoldUsers(Tenant& tenant, UserUpserts& upserts);
Outcome FoldUsers(Tenant& tenant, const UserUpdates& updates);
absl::StatusOr<Outcome> FoldUsers(Tenant& tenant, const UserMerge& merge);
Outcome FoldUsers(Tenant& tenant, const UserDeletion& deletion, Micros now);

// The user that a visitor's actions belong to, created if new. A visitor with both ids joins the
// session to the user, unless that id is a crowd's: then the actions are the session's, or
// nobody's.
std::optional<UserIndex> AdmitVisitor(Tenant& tenant, const Visitor& visitor);

}  // namespace longtail
