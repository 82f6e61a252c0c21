#pragma once

#include <grpcpp/completion_queue.h>

#include <atomic>
#include <span>

#include "server/rpc/grpc_service.h"

namespace longtail {

struct GrpcRoute {
  const Front* front;
  const Method* method;
  GrpcService* service;
  int index;                   // The method's, in the service.
  std::atomic<size_t>* calls;  // Those that exist, of all routes.
};

// For each thread. Beyond this, a call would wait so long that refusing it is kinder.
inline constexpr size_t kMostWaitingBytes = 64 << 20;

// Makes the queue of a server that has started ready for calls.
void AwaitCalls(std::span<const GrpcRoute> routes, grpc::ServerCompletionQueue& queue);

// Runs the queue's calls on this thread, until it is shut down.
void ServeCalls(grpc::ServerCompletionQueue& queue);

}  // namespace longtail
