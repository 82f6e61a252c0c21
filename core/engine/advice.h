#pragma once

#include <string>
#include <vector>

#include "core/engine/tenant.h"

namespace longtail {

// What seems to be wrong with how a tenant is fed or set up, each with what to do about it.
std::vector<std::string> Advise(const Tenant& tenant);

}  // namespace longtail
