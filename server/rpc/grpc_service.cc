#include "server/rpc/grpc_service.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/method_handler.h>

#include <semaphore>
#include <thread>

#include "core/base/status.h"
#include "server/rpc/backup.h"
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

absl::Status StreamBackup(const Front& front, const grpc::ServerContext& context,
                          grpc::ServerWriter<v1::BackupResponse>& writer) {
  static std::counting_semaphore<> places(4);
  ASSIGN_OR_RETURN(const Grant* grant, Admit(front.keys, context, Scope::kAdmin));
  RETURN_IF_ERROR(grant->CheckEveryTenant());
  if (!places.try_acquire()) return absl::ResourceExhaustedError("four backups are in progress");
  Watchdog watchdog(context);
  absl::Status status = SendBackup(*front.node, [&](const v1::BackupResponse& piece) {
    return watchdog.Watch([&] { return writer.Write(piece); })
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

void GrpcService::AddBackup(const Front& front) {
  const auto handle = [&front](GrpcService* /*service*/, grpc::ServerContext* context,
                               const v1::BackupRequest* /*request*/,
                               grpc::ServerWriter<v1::BackupResponse>* writer) {
    const auto start = CallTimes::Clock::now();
    const absl::Status status = StreamBackup(front, *context, *writer);
    front.node.load()->calls.Observe("Backup", status.code(), start);
    return ToGrpc(status);
  };
  AddMethod(new grpc::internal::RpcServiceMethod(
      "/longtail.v1.Admin/Backup", RpcMethod::SERVER_STREAMING,
      new grpc::internal::ServerStreamingHandler<GrpcService, v1::BackupRequest,
                                                 v1::BackupResponse>(handle, this)));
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
