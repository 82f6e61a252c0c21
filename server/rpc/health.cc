#include "server/rpc/health.h"

#include <google/protobuf/descriptor.h>

#include <optional>
#include <semaphore>
#include <thread>

#include "grpc/health/v1/health.pb.h"

namespace longtail {
namespace {

using HealthRequest = grpc::health::v1::HealthCheckRequest;
using Health = grpc::health::v1::HealthCheckResponse;

Health HealthOf(const Front& front, const std::string& name) {
  const bool known =
      name.empty() || name == "writes" ||
      google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name) != nullptr;
  const bool serving = front.ready && (name != "writes" || front.writable);
  Health health;
  health.set_status(!known    ? Health::SERVICE_UNKNOWN
                    : serving ? Health::SERVING
                              : Health::NOT_SERVING);
  return health;
}

absl::Status CheckHealth(const Front& front, BlockingCall& call) {
  HealthRequest request;
  RETURN_IF_ERROR(call.Read(request));
  const Health health = HealthOf(front, request.service());
  if (health.status() == Health::SERVICE_UNKNOWN) return absl::NotFoundError("no such service");
  call.Write(health);
  return absl::OkStatus();
}

absl::Status WatchHealth(const Front& front, BlockingCall& call) {
  static std::counting_semaphore<> places(512);  // Each holds a thread.
  HealthRequest request;
  RETURN_IF_ERROR(call.Read(request));
  if (!places.try_acquire()) return absl::ResourceExhaustedError("too many callers are watching");
  for (std::optional<Health::ServingStatus> told; !call.context().IsCancelled();
       std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    const bool last = front.stopping;
    const Health health = HealthOf(front, request.service());
    if (std::exchange(told, health.status()) != health.status()) call.Write(health);
    if (last) break;
  }
  places.release();
  return absl::OkStatus();
}

}  // namespace

void AddHealth(const Front& front, GrpcService& service) {
  service.AddBlocking("/grpc.health.v1.Health/Check",
                      std::bind_front(CheckHealth, std::cref(front)));
  service.AddBlocking("/grpc.health.v1.Health/Watch",
                      std::bind_front(WatchHealth, std::cref(front)));
}

}  // namespace longtail
