#include <spdlog/spdlog.h>

#include <csignal>

#include "server/config/logging.h"
#include "server/config/settings.h"
#include "server/http/http_listener.h"
#include "server/runtime/node.h"

namespace longtail {
namespace {

absl::Status Serve(const Settings& settings) {
  // Blocked before any thread starts, so that they all inherit it and only sigwait sees them.
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGTERM);
  sigaddset(&stops, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::ignore = std::signal(SIGPIPE, SIG_IGN);

  auto state = State::Open({settings.data_dir, settings.decision_bytes,
                            std::chrono::seconds(settings.snapshot_seconds)});
  RETURN_IF_ERROR(Within("cannot open the data directory " + settings.data_dir, state.status()));
  Node node(*std::move(state), settings.training_threads);
  ASSIGN_OR_RETURN(const auto grpc, ListenGrpc(node, settings.listen, settings.threads));
  std::unique_ptr<Listener> http;
  if (!settings.http.empty()) {
    ASSIGN_OR_RETURN(http, ListenHttp(node, settings.http, settings.threads));
    spdlog::info("serving HTTP on {}", http->address());
  }
  spdlog::info("serving gRPC on {}, with data in {}", grpc->address(), settings.data_dir);

  int signal = 0;
  sigwait(&stops, &signal);
  spdlog::info("stopping");
  node.training.Stop();  // First, since a Train call would hold up the listeners' draining.
  return absl::OkStatus();
}

}  // namespace
}  // namespace longtail

int main(int argc, char** argv) {
  const auto read = longtail::ReadSettings(argc, argv);
  const auto* settings = std::get_if<longtail::Settings>(&read);
  if (settings == nullptr) return *std::get_if<int>(&read);
  longtail::StartLogging(*settings);
  const absl::Status status = longtail::Serve(*settings);
  if (!status.ok()) spdlog::error("{}", std::string(status.message()));
  return status.ok() ? 0 : 1;
}
