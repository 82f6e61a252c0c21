#pragma once

#include <functional>
#include <string>

#include "core/engine/tenant.h"
#include "longtail/storage/v1/snapshot.pb.h"
#include "proto/convert/records.h"

// All tenants' state as a sequence of small parts, so that neither writing nor reading a snapshot
// needs a second copy of it in memory.
namespace longtail {

// `next` gives an empty part to fill. Nothing may be folded meanwhile.
void PackTenants(const Tenants& tenants, const std::function<stored::Part&()>& next);

// A hash of a tenant's facts, as 16 hexadecimal digits. Nothing may be folded meanwhile.
std::string DigestFacts(const Tenant& tenant);

}  // namespace longtail
