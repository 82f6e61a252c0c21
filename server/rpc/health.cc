#include "server/rpc/health.h"

#include <google/protobuf/descriptor.h>

namespace longtail {

HealthService::Response HealthService::StatusOf(const Request& request) {
  const std::string& name = request.service();
  const bool known =
      name.empty() ||
      google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name) != nullptr;
  Response response;
  const std::scoped_lock lock(mutex_);
  response.set_status(!known       ? Response::SERVICE_UNKNOWN
                      : withdrawn_ ? Response::NOT_SERVING
                                   : Response::SERVING);
  return response;
}

grpc::Status HealthService::Check(grpc::ServerContext* /*context*/, const Request* request,
                                  Response* response) {
  *response = StatusOf(*request);
  if (response->status() != Response::SERVICE_UNKNOWN) return grpc::Status::OK;
  return {grpc::StatusCode::NOT_FOUND, "no such service"};
}

grpc::Status HealthService::Watch(grpc::ServerContext* context, const Request* request,
                                  grpc::ServerWriter<Response>* writer) {
  constexpr size_t kMostWatchers = 512;  // Each holds a thread.
  writer->Write(StatusOf(*request));
  std::unique_lock lock(mutex_);
  if (watchers_ == kMostWatchers) {
    return {grpc::StatusCode::RESOURCE_EXHAUSTED, "too many callers are watching"};
  }
  ++watchers_;
  while (!withdrawn_ && !context->IsCancelled()) changed_.wait_for(lock, std::chrono::seconds(1));
  --watchers_;
  lock.unlock();
  writer->Write(StatusOf(*request));
  return grpc::Status::OK;
}

void HealthService::Withdraw() {
  const std::scoped_lock lock(mutex_);
  withdrawn_ = true;
  changed_.notify_all();
}

}  // namespace longtail
