#include <google/protobuf/arena.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/async_unary_call.h>
#include <grpcpp/support/method_handler.h>

#include <deque>
#include <map>
#include <semaphore>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "core/base/limits.h"
#include "core/base/status.h"
#include "server/rpc/backup.h"
#include "server/rpc/fair_queue.h"
#include "server/rpc/health.h"
#include "server/rpc/listener.h"
#include "server/rpc/methods.h"
#include "server/rpc/parse.h"
#include "server/runtime/node.h"

namespace longtail {
namespace {

// For each thread. Beyond these, a call would wait so long that refusing it is kinder.
constexpr size_t kMostWaitingBytes = 64 << 20;
constexpr size_t kLeastCallBytes = kMostWaitingBytes / 1024;
constexpr size_t kRefusalsPerCall = 16;
constexpr auto kDrainTime = std::chrono::seconds(3);

using Writer = grpc::ServerAsyncResponseWriter<grpc::ByteBuffer>;
using Serializer = grpc::SerializationTraits<google::protobuf::MessageLite>;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

absl::StatusOr<const Grant*> Admit(const Keys& keys, const grpc::ServerContext& context,
                                   Scope scope) {
  if (keys.empty()) return keys.Admit("", scope);
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return keys.Admit("", scope);
  return keys.Admit({found->second.data(), found->second.size()}, scope);
}

absl::Status StreamBackup(const Front& front, const grpc::ServerContext& context,
                          grpc::ServerWriter<v1::BackupResponse>& writer) {
  static std::counting_semaphore<> places(4);
  ASSIGN_OR_RETURN(const Grant* grant, Admit(front.keys, context, Scope::kAdmin));
  RETURN_IF_ERROR(grant->CheckEveryTenant());
  if (!places.try_acquire()) return absl::ResourceExhaustedError("four backups are in progress");
  absl::Status status = SendBackup(*front.node, [&](const v1::BackupResponse& piece) {
    return writer.Write(piece) ? absl::OkStatus() : absl::CancelledError("the caller has gone");
  });
  places.release();
  return status;
}

// A service whose methods come from the method table, rather than from generated code.
class Service : public grpc::Service {
 public:
  // Returns the method's index in the service.
  int Add(const Method& method) {
    paths_.push_back(absl::StrCat("/", method.descriptor->service()->full_name(), "/",
                                  method.descriptor->name()));
    AddMethod(new grpc::internal::RpcServiceMethod(paths_.back().c_str(),
                                                   grpc::internal::RpcMethod::NORMAL_RPC, nullptr));
    const int index = static_cast<int>(paths_.size()) - 1;
    MarkMethodRaw(index);
    return index;
  }

  // It runs on one of gRPC's own threads, where it may block.
  void AddBackup(const Front& front) {
    const auto handle = [&front](Service* /*service*/, grpc::ServerContext* context,
                                 const v1::BackupRequest* /*request*/,
                                 grpc::ServerWriter<v1::BackupResponse>* writer) {
      const auto start = CallTimes::Clock::now();
      const absl::Status status = StreamBackup(front, *context, *writer);
      front.node.load()->calls.Observe("Backup", status.code(), start);
      return ToGrpc(status);
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        "/longtail.v1.Admin/Backup", grpc::internal::RpcMethod::SERVER_STREAMING,
        new grpc::internal::ServerStreamingHandler<Service, v1::BackupRequest, v1::BackupResponse>(
            handle, this)));
  }

  using grpc::Service::RequestAsyncUnary;

 private:
  std::deque<std::string> paths_;
};

struct Route {
  Node* node;
  const Method* method;
  Service* service;
  int index;
  std::atomic<size_t>* calls;  // Those that exist, of all routes.
};

// One call, from the wait for it to the end of its answer. The completion queue owns it, as its
// tag, whenever it waits for either.
class Call {
 public:
  static void Await(const Route& route, grpc::ServerCompletionQueue& queue) {
    auto* call = new Call(route);
    route.service->RequestAsyncUnary(route.index, &call->context_, &call->bytes_, &call->writer_,
                                     &queue, &queue, call);
  }

  ~Call() { --*route_.calls; }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Answers at once if its key will not do.
  bool Arrive(const Keys& keys) {
    arrival_ = CallTimes::Clock::now();
    const absl::StatusOr<const Grant*> grant = Admit(keys, context_, route_.method->scope);
    if (grant.ok()) {
      grant_ = *grant;
      if (!bytes_.TrySingleSlice(&slice_).ok()) std::ignore = bytes_.DumpToSingleSlice(&slice_);
      bytes_.Clear();
    } else {
      Finish(grant.status());
    }
    return grant.ok();
  }

  void Run() {
    if (context_.deadline() < std::chrono::system_clock::now()) {
      return Finish(absl::DeadlineExceededError("the deadline passed before the call's turn came"));
    }
    Method::Message* request = route_.method->request->New(&arena_);
    response_ = route_.method->response->New(&arena_);
    if (const absl::Status parsed = ParseRequest(bytes(), *request); !parsed.ok()) {
      return Finish(parsed);
    }
    route_.method->handle(*route_.node, *grant_, *request, *response_,
                          [this](const absl::Status& status) { Finish(status); });
  }

  void Finish(const absl::Status& status) {
    finished_ = true;
    route_.node->calls.Observe(route_.method->descriptor->name(), status.code(), arrival_);
    if (!status.ok()) return writer_.FinishWithError(ToGrpc(status), this);
    grpc::ByteBuffer bytes;
    bool owned = false;
    const grpc::Status serialized = Serializer::Serialize(*response_, &bytes, &owned);
    writer_.Finish(bytes, serialized, this);
  }

  const Route& route() const { return route_; }
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(slice_.begin()), slice_.size()};
  }
  bool finished() const { return finished_; }

 private:
  explicit Call(const Route& route) : route_(route) { ++*route_.calls; }

  const Route& route_;
  grpc::ServerContext context_;
  Writer writer_{&context_};
  grpc::ByteBuffer bytes_;
  grpc::Slice slice_;
  alignas(8) std::array<char, 2048> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  Method::Message* response_ = nullptr;
  const Grant* grant_ = nullptr;
  CallTimes::Clock::time_point arrival_;
  bool finished_ = false;
};

// Runs calls on the thread that received them. Before each, it takes in all that have arrived:
// left with gRPC, they would queue without limit.
void Serve(const Keys& keys, grpc::ServerCompletionQueue& queue) {
  FairQueue<Call*> waiting;
  size_t refusals = 0;
  while (true) {
    void* tag = nullptr;
    bool ok = false;
    const auto next = queue.AsyncNext(
        &tag, &ok,
        waiting.empty() ? gpr_inf_future(GPR_CLOCK_MONOTONIC) : gpr_inf_past(GPR_CLOCK_MONOTONIC));
    if (next == grpc::CompletionQueue::SHUTDOWN) return;
    if (next == grpc::CompletionQueue::GOT_EVENT) {
      auto* call = static_cast<Call*>(tag);
      if (!ok || call->finished()) {
        delete call;
        continue;
      }
      Call::Await(call->route(), queue);
      if (call->Arrive(keys)) {
        waiting.Push(PeekTenant(call->bytes()), call,
                     std::max(kLeastCallBytes, call->bytes().size()));
        if (waiting.bytes() <= kMostWaitingBytes) continue;
        while (waiting.bytes() > kMostWaitingBytes) {
          waiting.Shed()->Finish(absl::ResourceExhaustedError("the server is overloaded"));
        }
      }
      // Refusals alone must not fill the thread's time.
      if (++refusals % kRefusalsPerCall != 0 || waiting.empty()) continue;
    }
    waiting.RunNext([](Call* call) { call->Run(); });
  }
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

    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(address, CredentialsOf(front.tls), &port);
    builder.SetMaxReceiveMessageSize(limits::kMessageBytes);
    // Otherwise a second server would share the port in silence.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Otherwise clients would never move to a replica that was added later.
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, 5 * 60 * 1000);
    // These end connections whose callers have stalled or vanished, with what they hold.
    builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    // Otherwise a caller that sends keep-alive pings of its own would be cut off for them.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
    // gRPC 1.51 would expand a compressed message whole before it applied the limit on size.
    builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_DEADLINE_CHECKS,
                               0);  // A timer for each call; Run checks instead.
    for (const Method& method : Methods()) {
      Service& service = services_[method.descriptor->service()->full_name()];
      routes_.push_back({front.node, &method, &service, service.Add(method), &calls_});
    }
    services_["longtail.v1.Admin"].AddBackup(front);
    for (auto& [name, service] : services_) builder.RegisterService(&service);
    builder.RegisterService(&health_);
    for (size_t i = 0; i < front.threads; ++i) queues_.push_back(builder.AddCompletionQueue());
    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", address,
                       ": it is already in use, or is not an address of this machine"));
    }
    address_ = absl::StrCat(address.substr(0, address.rfind(':')), ":", port);

    for (const auto& queue : queues_) {
      for (const Route& route : routes_) Call::Await(route, *queue);
      threads_.emplace_back([&front, &queue] { Serve(front.keys, *queue); });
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
  void Withdraw() override { health_.Withdraw(); }

 private:
  std::string address_;
  std::map<std::string, Service> services_;
  std::atomic<size_t> calls_ = 0;
  HealthService health_;
  std::vector<Route> routes_;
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
