#pragma once

#include <condition_variable>
#include <mutex>

#include "grpc/health/v1/health.grpc.pb.h"

namespace longtail {

// gRPC's health service. The library's own starts threads that poll every connection, which costs
// each call a tenth more, and sleep for 100 ms when they have been idle.
class HealthService : public grpc::health::v1::Health::Service {
 public:
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  grpc::Status Check(grpc::ServerContext* context, const Request* request,
                     Response* response) override;
  grpc::Status Watch(grpc::ServerContext* context, const Request* request,
                     grpc::ServerWriter<Response>* writer) override;

  // It is NOT_SERVING from now on.
  void Withdraw();

 private:
  Response StatusOf(const Request& request);

  std::mutex mutex_;
  std::condition_variable changed_;
  bool withdrawn_ = false;
  size_t watchers_ = 0;
};

}  // namespace longtail
