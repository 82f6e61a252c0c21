// The floor of the benchmarks: a gRPC server, set up as Longtail's is, whose Recommend does
// nothing.

#include <grpcpp/grpcpp.h>

#include <iostream>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "longtail/v1/recommender.grpc.pb.h"

namespace {

using Service =
    longtail::v1::Recommender::WithRawMethod_Recommend<longtail::v1::Recommender::Service>;

struct EmptyCall {
  grpc::ServerContext context;
  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> writer{&context};
  grpc::ByteBuffer request;
  bool answered = false;
};

void AnswerAll(Service& service, grpc::ServerCompletionQueue& queue) {
  const auto await = [&] {
    auto* call = new EmptyCall;
    service.RequestRecommend(&call->context, &call->request, &call->writer, &queue, &queue, call);
  };
  await();
  const grpc::Slice nothing;
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) {
    auto* call = static_cast<EmptyCall*>(tag);
    if (!ok || std::exchange(call->answered, true)) {
      delete call;
      continue;
    }
    await();
    call->writer.Finish(grpc::ByteBuffer(&nothing, 1), grpc::Status::OK, call);
  }
}

}  // namespace

int main() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  Service service;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_DEADLINE_CHECKS, 0);
  builder.RegisterService(&service);
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues(
      std::thread::hardware_concurrency());
  for (auto& queue : queues) queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  std::cout << "127.0.0.1:" << port << '\n' << std::flush;
  std::vector<std::jthread> threads;
  threads.reserve(queues.size());
  for (const auto& queue : queues) threads.emplace_back([&] { AnswerAll(service, *queue); });
}
