#pragma once

#include "server/rpc/grpc_service.h"

namespace longtail {

// gRPC's reflection service, as v1 and as v1alpha. This gRPC's own has only the second.
void AddReflection(GrpcService& service);

}  // namespace longtail
