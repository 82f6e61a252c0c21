#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>

#include <deque>
#include <string>

#include "server/rpc/listener.h"
#include "server/rpc/methods.h"

namespace longtail {

// A service whose methods come from the method table, rather than from generated code.
class GrpcService : public grpc::Service {
 public:
  // Returns the method's index in the service. It is declared as taking a stream, which is the same
  // on the wire, because gRPC would hide a unary call until all of its request had come.
  int Add(const Method& method);

  // It runs on one of gRPC's own threads, where it may block.
  void AddBackup(const Front& front);

  using grpc::Service::RequestAsyncClientStreaming;

 private:
  std::deque<std::string> paths_;
};

// What the call's key allows, if that includes the scope.
absl::StatusOr<const Grant*> Admit(const Keys& keys, const grpc::ServerContext& context,
                                   Scope scope);

grpc::Status ToGrpc(const absl::Status& status);

}  // namespace longtail
