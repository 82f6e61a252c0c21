#pragma once

#include "absl/status/statusor.h"
#include "core/engine/records.h"
#include "longtail/v1/admin.pb.h"

// The API's settings, to and from the core's. Each Read validates.
namespace longtail {

absl::StatusOr<ScenarioUpdate> Read(const v1::UpdateScenarioRequest& request,
                                    const TenantSettings& tenant);
absl::StatusOr<TenantUpdate> Read(const v1::TenantSettings& message);

void Write(const ScenarioSettings& settings, v1::ScenarioSettings& message);
void Write(const TenantSettings& settings, v1::TenantSettings& message);

}  // namespace longtail
