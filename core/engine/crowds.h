#pragma once

#include <vector>

#include "core/engine/tenant.h"

namespace longtail {

// The ids that many people share, in order. It looks at every user, a few at a time.
std::vector<UserIndex> FindCrowds(const Tenant& tenant);

}  // namespace longtail
