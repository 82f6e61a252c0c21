#include <grpcpp/grpcpp.h>

#include <map>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "core/base/limits.h"
#include "core/base/status.h"
#include "server/access/address.h"
#include "server/rpc/grpc_calls.h"
#include "server/rpc/health.h"
#include "server/rpc/reflection.h"

namespace longtail {
namespace {

void Configure(grpc::ServerBuilder& builder, size_t threads) {
  builder.SetMaxReceiveMessageSize(limits::kMessageBytes);
  // gRPC applies that limit only once it holds the whole message. Over its quota, it cancels calls.
  // The threads are those of health checks, reflection and backups: one for each open stream.
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(kMostBodyBytes + (threads * kMostWaitingBytes))
                               .SetMaxThreads(2048));
  // Otherwise a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Otherwise clients would never move to a replica that was added later.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, 5 * 60 * 1000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS,
                             6 * 60 * 60 * 1000);  // For a backup.
  // These end connections whose callers never speak, or have vanished.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Otherwise a caller that sends keep-alive pings of its own would be cut off for them.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  // See gzip.h.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // It would cost a timer for each call, whose deadline is looked at when its turn comes instead.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_DEADLINE_CHECKS, 0);
}

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Tls& tls) {
  if (!tls.context) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.client_ca;
  options.pem_key_cert_pairs = {{tls.key, tls.cert}};
  return grpc::SslServerCredentials(options);
}

class GrpcListener : public Listener {
 public:
  absl::Status Start(const Front& front, const std::string& address) {
    // Debian's Abseil checks each of gRPC's locks for deadlock, under one lock for the process.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(address, CredentialsOf(front.tls), &port);
    Configure(builder, front.threads);
    for (const Method& method : Methods()) {
      GrpcService& service = services_[method.descriptor->service()->full_name()];
      routes_.push_back({&front, &method, &service, service.Add(method), &calls_});
    }
    services_["longtail.v1.Admin"].AddBackup(front);
    AddHealth(front, services_["grpc.health"]);
    AddReflection(services_["grpc.reflection"]);
    for (auto& [name, service] : services_) builder.RegisterService(&service);
    for (size_t i = 0; i < front.threads; ++i) queues_.push_back(builder.AddCompletionQueue());
    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", address,
                       ": it is already in use, or is not an address of this machine"));
    }
    address_ = WithPort(address, port);

    for (const auto& queue : queues_) {
      AwaitCalls(routes_, *queue);
      threads_.emplace_back([&queue] { ServeCalls(*queue); });
    }
    return absl::OkStatus();
  }

  ~GrpcListener() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + kDrainTime);
    // Shutdown does not wait for calls whose callers have gone, and answering one on a closed queue
    // would abort.
    while (calls_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    for (const auto& queue : queues_) queue->Shutdown();
  }

  std::string address() const override { return address_; }

 private:
  std::string address_;
  std::map<std::string, GrpcService> services_;
  std::atomic<size_t> calls_ = 0;
  std::vector<GrpcRoute> routes_;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<std::jthread> threads_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> ListenGrpc(const Front& front,
                                                     const std::string& address) {
  auto listener = std::make_unique<GrpcListener>();
  RETURN_IF_ERROR(listener->Start(front, address));
  return listener;
}

}  // namespace longtail
