#pragma once

#include "core/engine/settings.h"
#include "longtail/storage/v1/record.pb.h"

// Settings, to and from their stored form.
namespace longtail {

namespace stored = storage::v1;

void Pack(const ScenarioSettings& settings, stored::ScenarioSettings& out);
void Pack(const TenantSettings& settings, stored::TenantSettings& out);

ScenarioSettings Unpack(const stored::ScenarioSettings& in);
TenantSettings Unpack(const stored::TenantSettings& in);

}  // namespace longtail
