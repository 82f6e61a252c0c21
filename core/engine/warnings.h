#pragma once

#include <string>
#include <vector>

#include "core/engine/query.h"
#include "core/engine/tenant.h"

namespace longtail {

// What in a request looks like a mistake, although it can be answered: names that the tenant does
// not know. At most ten.
std::vector<std::string> Warn(const Tenant& tenant, std::string_view tenant_name,
                              const Query& query);

}  // namespace longtail
