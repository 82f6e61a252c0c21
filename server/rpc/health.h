#pragma once

#include "server/rpc/grpc_service.h"
#include "server/rpc/listener.h"

namespace longtail {

// gRPC's health service. The library's own starts threads that poll every connection, which costs
// each call a tenth more, and sleep for 100 ms when they have been idle.
//
// The name "writes" stands for the log: it is NOT_SERVING while writes do not get through.
void AddHealth(const Front& front, GrpcService& service);

}  // namespace longtail
