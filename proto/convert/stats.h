#pragma once

#include "core/engine/tenant.h"
#include "longtail/v1/admin.pb.h"

namespace longtail {

void WriteStats(const Tenant& tenant, v1::GetStatsResponse& stats);

}  // namespace longtail
