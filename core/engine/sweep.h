#pragma once

#include "core/engine/records.h"
#include "core/engine/tenant.h"

// The part of Fold that keeps a tenant from growing without end as sessions and items come and go.
namespace longtail {

// Whether the tenant has ever had more of anything than a sweep would keep.
bool NeedsSweeps(const Tenant& tenant, const Sweep& rule);

// Does nothing if the tenant has been swept on the same day of log time.
void FoldSweep(Tenant& tenant, const Sweep& rule, Micros now);

}  // namespace longtail
