#include "server/rpc/grpc_service.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/method_handler.h>

#include <semaphore>
#include <thread>

#include "core/base/check.h"
#include "core/base/status.h"
#include "server/rpc/backup.h"
#include "server/rpc/gzip.h"
#include "server/rpc/parse.h"
#include "server/runtime/node.h"

namespace longtail {
namespace {

using grpc::internal::RpcMethod;

// Cancels a call whose caller stops reading, since a blocking write has no timeout.
class Watchdog {
 public:
  explicit Watchdog(const grpc::ServerContext& context)
      : thread_([this, &context](const std::stop_token& stop) {
          for (; !stop.stop_requested();
               std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
            if (Clock::now() > deadline_.load()) context.TryCancel();
          }
        }) {}

  bool Watch(const std::function<bool()>& write) {
    deadline_ = Clock::now() + kTransferTime;
    const bool written = write();
    deadline_ = Clock::time_point::max();
    return written;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::jthread thread_;
};

absl::Status StreamBackup(const Front& front, BlockingCall& call) {
  const grpc::ServerContext& context = call.context();
  static std::counting_semaphore<> places(4);
  ASSIGN_OR_RETURN(const Grant* grant, Admit(front.keys, context, Scope::kAdmin));
  RETURN_IF_ERROR(grant->CheckEveryTenant());
  if (!places.try_acquire()) return absl::ResourceExhaustedError("four backups are in progress");
  Watchdog watchdog(context);
  absl::Status status = SendBackup(*front.node, [&](const v1::BackupResponse& piece) {
    return watchdog.Watch([&] { return call.Write(piece); })
               ? absl::OkStatus()
               : absl::CancelledError("the caller has gone, or stopped reading");
  });
  places.release();
  return status;
}

}  // namespace

int GrpcService::Add(const Method& method) {
  paths_.push_back(
      absl::StrCat("/", method.descriptor->service()->full_name(), "/", method.descriptor->name()));
  AddMethod(new grpc::internal::RpcServiceMethod(paths_.back().c_str(), RpcMethod::CLIENT_STREAMING,
                                                 nullptr));
  const int index = static_cast<int>(paths_.size()) - 1;
  MarkMethodRaw(index);
  return index;
}

void GrpcService::AddBlocking(std::string path,
                              const std::function<absl::Status(BlockingCall&)>& handle) {
  const auto run = [handle](GrpcService* /*service*/, grpc::ServerContext* context,
                            BlockingCall::Stream* stream) {
    BlockingCall call(*context, *stream);
    return ToGrpc(handle(call));
  };
  AddMethod(new grpc::internal::RpcServiceMethod(
      paths_.emplace_back(std::move(path)).c_str(), RpcMethod::BIDI_STREAMING,
      new grpc::internal::BidiStreamingHandler<GrpcService, grpc::ByteBuffer, grpc::ByteBuffer>(
          run, this)));
}

void GrpcService::AddBackup(const Front& front) {
  AddBlocking("/longtail.v1.Admin/Backup", [&front](BlockingCall& call) {
    const auto start = CallTimes::Clock::now();
    absl::Status status = StreamBackup(front, call);
    front.node.load()->calls.Observe("Backup", status.code(), start);
    return status;
  });
}

absl::Status BlockingCall::Read(google::protobuf::Message& request) {
  constexpr size_t kMostBytes = 64 << 10;
  grpc::ByteBuffer buffer;
  grpc::Slice slice;
  if (!stream_.Read(&buffer)) return absl::CancelledError("the request did not come whole");
  if (buffer.Length() > kMostBytes) return Invalid("the request is over ", kMostBytes, " bytes");
  std::ignore = buffer.DumpToSingleSlice(&slice);
  std::string bytes(slice.begin(), slice.end());
  if (IsGzip(bytes)) {
    ASSIGN_OR_RETURN(bytes, Gunzip(bytes, kMostBytes));
  }
  return ParseRequest(bytes, request);
}

bool BlockingCall::Write(const google::protobuf::Message& response) {
  return stream_.Write(Serialize(response));
}

grpc::ByteBuffer Serialize(const google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  bool owned = false;
  const grpc::Status status =
      grpc::SerializationTraits<google::protobuf::MessageLite>::Serialize(message, &bytes, &owned);
  Require(status.ok(), "a response is under 2 GB");
  return bytes;
}

absl::StatusOr<const Grant*> Admit(const Keys& keys, const grpc::ServerContext& context,
                                   Scope scope) {
  if (keys.empty()) return keys.Admit("", scope);
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return keys.Admit("", scope);
  return keys.Admit({found->second.data(), found->second.size()}, scope);
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace longtail
