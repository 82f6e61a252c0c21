#pragma once

#include "core/engine/tenant.h"
#include "longtail/v1/admin.pb.h"

// A close look at one item or one user.
namespace longtail {

absl::Status InspectItem(const Tenant& tenant, const std::string& id,
                         v1::InspectItemResponse& response);

// With no id, `seed` draws a user.
void InspectUser(const Tenant& tenant, const std::string& id, uint64_t seed,
                 v1::InspectUserResponse& response);

}  // namespace longtail
