#include "server/rpc/grpc_calls.h"

#include <google/protobuf/arena.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/async_stream.h>

#include "absl/container/flat_hash_set.h"
#include "core/base/limits.h"
#include "core/base/status.h"
#include "server/rpc/fair_queue.h"
#include "server/rpc/gzip.h"
#include "server/rpc/parse.h"
#include "server/runtime/node.h"

namespace longtail {
namespace {

// One call, from the wait for it to the end of its answer. The completion queue owns it, as its
// tag, whenever it waits for the caller.
class Call {
 public:
  using Clock = CallTimes::Clock;
  enum class Stage : uint8_t { kAwaited, kReceiving, kAnswering };

  static void Await(const GrpcRoute& route, grpc::ServerCompletionQueue& queue) {
    auto* call = new Call(route);
    route.service->RequestAsyncClientStreaming(route.index, &call->context_, &call->stream_, &queue,
                                               &queue, call);
  }

  ~Call() {
    if (expanded_ > 0) all_expanded_ -= expanded_;
    --*route_.calls;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Asks for the request, or answers at once if the key will not do.
  void Arrive() {
    arrival_ = Clock::now();
    const absl::StatusOr<const Grant*> grant =
        Admit(route_.front->keys, context_, route_.method->scope);
    if (!grant.ok()) return Finish(grant.status());
    grant_ = *grant;
    stage_ = Stage::kReceiving;
    patience_ = arrival_ + kTransferTime;
    stream_.Read(&bytes_, this);
  }

  // Returns the request, which has come.
  std::string_view Receive() {
    patience_ = Clock::time_point::max();
    if (!bytes_.TrySingleSlice(&slice_).ok()) std::ignore = bytes_.DumpToSingleSlice(&slice_);
    bytes_.Clear();
    return request_bytes();
  }

  void Run() {
    if (context_.deadline() < std::chrono::system_clock::now()) {
      return Finish(absl::DeadlineExceededError("the deadline passed before the call's turn came"));
    }
    Method::Message* request = route_.method->request->New(&arena_);
    response_ = route_.method->response->New(&arena_);
    if (const absl::Status parsed = Parse(*request); !parsed.ok()) {
      return Finish(parsed);
    }
    route_.method->handle(*route_.front->node, *grant_, *request, *response_,
                          [this](const absl::Status& status) { Finish(status); });
  }

  // Any thread may call it.
  void Finish(const absl::Status& status) {
    stage_ = Stage::kAnswering;
    patience_ = Clock::now() + kTransferTime;
    route_.front->node.load()->calls.Observe(route_.method->descriptor->name(), status.code(),
                                             arrival_);
    if (!status.ok()) return stream_.FinishWithError(ToGrpc(status), this);
    stream_.Finish(Serialize(*response_), grpc::Status::OK, this);
  }

  void CancelIfStalled(Clock::time_point now) const {
    if (now > patience_.load()) context_.TryCancel();
  }

  const GrpcRoute& route() const { return route_; }
  Stage stage() const { return stage_; }

 private:
  explicit Call(const GrpcRoute& route) : route_(route) { ++*route_.calls; }

  absl::Status Parse(Method::Message& request) {
    if (!IsGzip(request_bytes())) return ParseRequest(request_bytes(), request);
    ASSIGN_OR_RETURN(const std::string bytes, Gunzip(request_bytes(), limits::kMessageBytes));
    // gRPC's quota counts only what was sent.
    expanded_ = bytes.size();
    if (all_expanded_.fetch_add(expanded_) + expanded_ > kMostBodyBytes) {
      return absl::ResourceExhaustedError("too many large requests are in progress");
    }
    return ParseRequest(bytes, request);
  }

  std::string_view request_bytes() const {
    return {reinterpret_cast<const char*>(slice_.begin()), slice_.size()};
  }

  static inline std::atomic<size_t> all_expanded_ = 0;

  const GrpcRoute& route_;
  size_t expanded_ = 0;
  grpc::ServerContext context_;
  grpc::ServerAsyncReader<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  grpc::ByteBuffer bytes_;
  grpc::Slice slice_;
  alignas(8) std::array<char, 2048> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  Method::Message* response_ = nullptr;
  const Grant* grant_ = nullptr;
  Clock::time_point arrival_;
  std::atomic<Stage> stage_ = Stage::kAwaited;
  std::atomic<Clock::time_point> patience_ = Clock::time_point::max();  // With the caller.
};

// One thread's calls. Before it runs each, it takes in all that have arrived: left with gRPC, they
// would queue without limit.
class Desk {
 public:
  explicit Desk(grpc::ServerCompletionQueue& queue) : queue_(queue) {}

  // Returns false once the queue has been shut down.
  bool Turn() {
    constexpr size_t kRefusalsPerCall = 16;
    void* tag = nullptr;
    bool ok = false;
    const auto next = queue_.AsyncNext(&tag, &ok, Deadline());
    if (next == grpc::CompletionQueue::SHUTDOWN) return false;
    CancelStalled();
    if (next == grpc::CompletionQueue::GOT_EVENT) {
      // Refusals alone must not fill the thread's time.
      const bool refused = !Advance(static_cast<Call*>(tag), ok);
      if (!refused || ++refusals_ % kRefusalsPerCall != 0) return true;
    }
    if (!waiting_.empty()) waiting_.RunNext([](Call* call) { call->Run(); });
    return true;
  }

 private:
  gpr_timespec Deadline() const {
    if (!waiting_.empty()) return gpr_inf_past(GPR_CLOCK_MONOTONIC);
    return open_.empty() ? gpr_inf_future(GPR_CLOCK_MONOTONIC)
                         : gpr_time_from_seconds(1, GPR_TIMESPAN);
  }

  // Returns false if it refused a call.
  bool Advance(Call* call, bool ok) {
    if (call->stage() == Call::Stage::kReceiving) {
      if (ok) return Enqueue(call);
      call->Finish(absl::CancelledError("the request did not come whole"));
      return false;
    }
    if (ok && call->stage() == Call::Stage::kAwaited) {
      Call::Await(call->route(), queue_);
      open_.insert(call);
      call->Arrive();
      return call->stage() == Call::Stage::kReceiving;
    }
    open_.erase(call);
    delete call;
    return true;
  }

  bool Enqueue(Call* call) {
    constexpr size_t kLeastCallBytes = kMostWaitingBytes / 1024;
    const std::string_view request = call->Receive();
    waiting_.Push(PeekTenant(request), call, std::max(kLeastCallBytes, request.size()));
    const bool fits = waiting_.bytes() <= kMostWaitingBytes;
    while (waiting_.bytes() > kMostWaitingBytes) {
      waiting_.Shed()->Finish(absl::ResourceExhaustedError("the server is overloaded"));
    }
    return fits;
  }

  void CancelStalled() {
    const auto now = Call::Clock::now();
    if (now - checked_ < std::chrono::seconds(1)) return;
    checked_ = now;
    for (const Call* call : open_) call->CancelIfStalled(now);
  }

  grpc::ServerCompletionQueue& queue_;
  absl::flat_hash_set<const Call*> open_;
  FairQueue<Call*> waiting_;
  size_t refusals_ = 0;
  Call::Clock::time_point checked_;
};

}  // namespace

void AwaitCalls(std::span<const GrpcRoute> routes, grpc::ServerCompletionQueue& queue) {
  for (const GrpcRoute& route : routes) Call::Await(route, queue);
}

void ServeCalls(grpc::ServerCompletionQueue& queue) {
  for (Desk desk(queue); desk.Turn();) {
  }
}

}  // namespace longtail
