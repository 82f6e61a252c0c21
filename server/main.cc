#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "server/access/address.h"
#include "server/clicks/click_log.h"
#include "server/cluster/start.h"
#include "server/config/logging.h"
#include "server/config/settings.h"
#include "server/http/http_listener.h"
#include "server/runtime/node.h"

// jemalloc gives back what a training pass has freed within seconds, even if the server is idle.
extern "C" const char* malloc_conf;
const char* malloc_conf = "background_thread:true,dirty_decay_ms:3000";

namespace longtail {
namespace {

std::atomic<bool> serving = false;
std::atomic<bool> told_to_stop = false;

void PrepareProcess() {
  umask(S_IRWXG | S_IRWXO);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;  // Or connections could leave the store no descriptors.
  setrlimit(RLIMIT_NOFILE, &files);
  for (const int signal : {SIGTERM, SIGINT}) {
    std::ignore = std::signal(signal, [](int /*signal*/) {
      if (!serving) _exit(0);  // A start, which may be waiting for Kafka, is safe to cut short.
      told_to_stop = true;
    });
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
}

absl::Status CheckExposure(const Settings& settings, const Keys& keys) {
  if (!keys.empty() || settings.allow_unauthenticated) return absl::OkStatus();
  for (const std::string& address : {settings.listen, settings.http}) {
    if (address.empty() || IsLoopback(address)) continue;
    return Invalid("other machines could reach ", address,
                   ", and there are no API keys. Set LONGTAIL_API_KEY or --api-keys-file, or give "
                   "--allow-unauthenticated");
  }
  return absl::OkStatus();
}

absl::StatusOr<StartOptions> StartOptionsOf(const Settings& settings, const Keys& keys) {
  StartOptions options{
      .state = {settings.data_dir, settings.decision_bytes,
                std::chrono::seconds(settings.snapshot_seconds)},
      .topic = settings.kafka_topic,
      .peers = {.api_key = keys.root(),
                .tls_ca = settings.tls_ca.empty() ? settings.tls_client_ca : settings.tls_ca,
                .tls_cert = settings.tls_cert,
                .tls_key = settings.tls_key},
      .new_log = settings.new_log};
  if (settings.kafka_brokers.empty()) return options;
  if (!keys.empty() && keys.root().empty()) {
    return Invalid("replicas copy each other with an admin key that is tied to no tenant; add one");
  }
  ASSIGN_OR_RETURN(options.kafka,
                   kafka::Access::Load(settings.kafka_brokers, settings.kafka_settings));
  return options;
}

absl::StatusOr<std::unique_ptr<ClickLog>> OpenClickLog(const Settings& settings) {
  if (settings.click_topic.empty()) return nullptr;
  const std::string& brokers =
      settings.click_brokers.empty() ? settings.kafka_brokers : settings.click_brokers;
  if (brokers.empty()) return Invalid("--click-topic needs --click-brokers");
  const bool shared = brokers == settings.kafka_brokers && settings.click_settings.empty();
  ASSIGN_OR_RETURN(
      kafka::Access access,
      kafka::Access::Load(brokers, shared ? settings.kafka_settings : settings.click_settings));
  return ClickLog::Open({std::move(access), settings.click_topic, settings.click_group,
                         settings.click_tenant, settings.click_fields});
}

std::string AdvertisedAddress(const Settings& settings, const std::string& listening) {
  if (!settings.advertise.empty()) return settings.advertise;
  const auto [host, port] = SplitAddress(listening);
  if (host != "0.0.0.0" && host != "::") return listening;
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return absl::StrCat(name.data(), ":", port);
}

absl::Status Serve(const Settings& settings) {
  ASSIGN_OR_RETURN(Keys keys,
                   Keys::Load(settings.api_key, settings.metrics_key, settings.api_keys_file));
  RETURN_IF_ERROR(CheckExposure(settings, keys));
  ASSIGN_OR_RETURN(Tls tls, Tls::Load(settings.tls_cert, settings.tls_key, settings.tls_client_ca));
  ASSIGN_OR_RETURN(StartOptions options, StartOptionsOf(settings, keys));
  std::optional<Node> node;  // It outlives all that calls it.
  ASSIGN_OR_RETURN(const auto clicks, OpenClickLog(settings));
  Front front{std::move(keys), std::move(tls), settings.threads};

  // HTTP comes first, so that probes can tell a long start from a dead server.
  std::unique_ptr<Listener> http;
  if (!settings.http.empty()) {
    ASSIGN_OR_RETURN(http, ListenHttp(front, settings.http));
    spdlog::info("serving HTTP on {}", http->address());
  }
  ASSIGN_OR_RETURN(Started started, Start(std::move(options)));
  front.node =
      &node.emplace(std::move(started.state), std::move(started.log), settings.training_threads);
  ASSIGN_OR_RETURN(const auto grpc, ListenGrpc(front, settings.listen));
  node->log->Advertise(AdvertisedAddress(settings, grpc->address()));
  if (clicks) clicks->Start(*node);
  front.ready = serving = true;
  spdlog::info("serving gRPC on {}, with data in {}", grpc->address(), settings.data_dir);

  for (Log::Health health; !told_to_stop && (health = node->log->health()).fatal.ok();
       std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    front.writable = health.Trouble().ok();
    front.ready = !health.IsLeftBehind();
  }
  spdlog::info("stopping");
  front.ready = false;
  front.stopping = true;
  std::this_thread::sleep_for(std::chrono::duration<double>(
      settings.drain_seconds.value_or(settings.kafka_brokers.empty() ? 0 : 2)));
  node->training.Stop();  // First, since a Train call would hold up the listeners' draining.
  return node->log->health().fatal;
}

}  // namespace
}  // namespace longtail

int main(int argc, char** argv) {
  const auto read = longtail::ReadSettings(argc, argv);
  const auto* settings = std::get_if<longtail::Settings>(&read);
  if (settings == nullptr) return *std::get_if<int>(&read);
  longtail::StartLogging(*settings);
  longtail::PrepareProcess();
  const absl::Status status = longtail::Serve(*settings);
  if (!status.ok()) spdlog::error("{}", std::string(status.message()));
  return status.ok() ? 0 : 1;
}
