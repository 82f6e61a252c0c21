#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include <deque>
#include <functional>
#include <string>

#include "server/rpc/listener.h"
#include "server/rpc/methods.h"

namespace longtail {

// A call that has one of gRPC's own threads, on which it may block. It is declared as streaming
// both ways, which on the wire covers every kind.
class BlockingCall {
 public:
  using Stream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  BlockingCall(const grpc::ServerContext& context, Stream& stream)
      : context_(context), stream_(stream) {}

  // Reads a small request. CANCELLED means that the caller has no more.
  absl::Status Read(google::protobuf::Message& request);
  // Returns false if the caller has gone.
  bool Write(const google::protobuf::Message& response);
  const grpc::ServerContext& context() const { return context_; }

 private:
  const grpc::ServerContext& context_;
  Stream& stream_;
};

// A service whose methods come from the method table, rather than from generated code.
class GrpcService : public grpc::Service {
 public:
  // Returns the method's index in the service. It is declared as taking a stream, which is the same
  // on the wire, because gRPC would hide a unary call until all of its request had come.
  int Add(const Method& method);

  void AddBlocking(std::string path, const std::function<absl::Status(BlockingCall&)>& handle);
  void AddBackup(const Front& front);

  using grpc::Service::RequestAsyncClientStreaming;

 private:
  std::deque<std::string> paths_;
};

// What the call's key allows, if that includes the scope.
absl::StatusOr<const Grant*> Admit(const Keys& keys, const grpc::ServerContext& context,
                                   Scope scope);

grpc::ByteBuffer Serialize(const google::protobuf::Message& message);
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace longtail
