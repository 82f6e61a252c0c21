#include "server/config/settings.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/base/cores.h"
#include "formats/pairs_flag.h"
#include "server/access/address.h"

namespace longtail {
namespace {

// gRPC would take a missing port for 443, and a large one modulo 65,536.
std::string CheckAddress(const std::string& address) {
  const auto [host, digits] = SplitAddress(address);
  if (host.empty() || digits.empty()) return "must be HOST:PORT, not " + address;
  const char* end = digits.data() + digits.size();
  uint16_t port = 0;
  const auto parsed = std::from_chars(digits.data(), end, port);
  return parsed.ec == std::errc() && parsed.ptr == end
             ? ""
             : "needs a port from 0 to 65535, not " + address;
}

class Flags {
 public:
  explicit Flags(Settings& settings) : settings_(settings) {
    app_.set_version_flag("--version", LONGTAIL_VERSION);
    app_.set_config("--config", "", "A TOML file whose keys are these flags, without the dashes")
        ->envname("LONGTAIL_CONFIG");
    app_.allow_config_extras(CLI::config_extras_mode::error);
    app_.get_formatter()->column_width(32);
    app_.footer(
        "Examples:\n"
        "  longtail-server --data-dir shop-data --http 127.0.0.1:8080\n"
        "  LONGTAIL_API_KEY=... longtail-server --listen 0.0.0.0:50051 --kafka-brokers kafka:9092\n"
        "  longtail-server --click-brokers kafka:9092 --click-topic clicks --click-map "
        "user_id=uid");
    AddProcess();
    AddSecurity();
    AddReplicas();
    AddClicks();
  }

  std::optional<int> Parse(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      CheckVariables();
    } catch (const CLI::ParseError& error) {
      return app_.exit(error);
    }
    return std::nullopt;
  }

 private:
  CLI::Option* Enlist(CLI::Option* option) {
    std::string variable = "LONGTAIL_" + option->get_lnames()[0];
    for (char& c : variable) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
    variables_.insert(variable);
    return option->envname(variable)->group(group_);
  }

  CLI::Option* Add(const std::string& name, auto& value, const std::string& help) {
    return Enlist(app_.add_option("--" + name, value, help))->capture_default_str();
  }

  void AddFlag(const std::string& name, bool& value, const std::string& help) {
    Enlist(app_.add_flag("--" + name, value, help));
  }

  void AddProcess() {
    group_ = "Options";
    Add("data-dir", settings_.data_dir, "Where the log and snapshots are kept");
    Add("listen", settings_.listen, "HOST:PORT for gRPC; port 0 picks a free one")
        ->check(CheckAddress);
    Add("http", settings_.http, "HOST:PORT for JSON, the dashboard and metrics; off unless given")
        ->check(CheckAddress);
    Add("threads", settings_.threads, "Threads that serve calls")->check(CLI::Range(1, 1024));
    Add("training-threads", settings_.training_threads, "Tenants that can train at once")
        ->check(CLI::Range(1, 1024));
    Add("decision-bytes", settings_.decision_bytes, "Disk for past decisions, such as 10GB")
        ->transform(CLI::AsSizeValue(false));
    Add("snapshot-seconds", settings_.snapshot_seconds,
        "The longest that a write waits for a snapshot, which also takes deleted users off the "
        "disk")
        ->check(CLI::Range(1, 86'400));
    Add("drain-seconds", settings_.drain_seconds,
        "How long it goes on serving after SIGTERM, while not ready [2 with Kafka, else 0]")
        ->check(CLI::Range(0.0, 600.0));
    Add("log-format", settings_.log_format, "Of the messages on standard error")
        ->check(CLI::IsMember({"text", "json"}));
    Add("log-level", settings_.log_level, "The least that is logged")
        ->check(CLI::IsMember({"debug", "info", "warning", "error"}));
  }

  void AddSecurity() {
    group_ = "Security";
    Add("api-key", settings_.api_key, "A key with every right; best given as the variable");
    Add("metrics-key", settings_.metrics_key, "A key for /metrics alone");
    Add("api-keys-file", settings_.api_keys_file, "A TOML file of keys, with scopes and tenants");
    AddFlag("allow-unauthenticated", settings_.allow_unauthenticated,
            "Listen beyond loopback although there are no keys");
    Add("tls-cert", settings_.tls_cert, "A PEM certificate chain, for both ports");
    Add("tls-key", settings_.tls_key, "Its private key");
    Add("tls-client-ca", settings_.tls_client_ca, "Admit only callers certified by this authority");
    Add("tls-ca", settings_.tls_ca,
        "The authority of other replicas [--tls-client-ca, or else the system's]");
  }

  void AddReplicas() {
    group_ = "Replicas";
    Add("kafka-brokers", settings_.kafka_brokers, "HOST:PORT,... Makes this server a replica");
    Add("kafka-topic", settings_.kafka_topic, "The cluster's log, created if need be");
    Add("kafka-settings", settings_.kafka_settings,
        "A file of librdkafka properties, such as those for TLS and SASL");
    Add("advertise", settings_.advertise,
        "HOST:PORT at which other replicas reach this one [--listen, or the host's name]")
        ->check(CheckAddress);
    AddFlag("new-log", settings_.new_log,
            "Keep a replica's data, and start an empty topic from it, or leave the cluster");
  }

  void AddClicks() {
    group_ = "Click log";
    FileOptions& fields = settings_.click_fields;
    Add("click-topic", settings_.click_topic, "A Kafka topic of JSON events to learn from");
    Add("click-brokers", settings_.click_brokers, "Its brokers [--kafka-brokers]");
    Add("click-settings", settings_.click_settings,
        "Their librdkafka properties [--kafka-settings, for the same brokers]");
    Add("click-tenant", settings_.click_tenant, "The tenant that its events are for");
    Add("click-group", settings_.click_group, "The consumer group [longtail-TENANT]");
    Enlist(AddPairs(app_, "--click-map", fields.map, "A field's key, as in user_id=uid"));
    Add("click-behavior", fields.behavior, "The behaviour of every message");
    Enlist(AddPairs(app_, "--click-behavior-map", fields.behavior_map,
                    "What codes mean, as in 1=view,2=purchase"));
    Add("click-timezone", fields.timezone, "For times that name none");
    Add("click-date-order", fields.date_order, "For dates like 01/02/2024")
        ->check(CLI::IsMember({"dmy", "mdy"}));
  }

  void CheckVariables() const {
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      const std::string name(text.substr(0, text.find('=')));
      // Kubernetes sets these for each service whose name starts with "longtail".
      const bool injected = text.find("=tcp://") != text.npos || name.find("_TCP") != name.npos ||
                            name.find("_SERVICE_") != name.npos;
      if (name.starts_with("LONGTAIL_") && !variables_.contains(name) && !injected) {
        throw CLI::ValidationError(name, "no such setting");
      }
    }
  }

  Settings& settings_;
  CLI::App app_{"Serves recommendations over gRPC, and learns from feedback.", "longtail-server"};
  std::string group_;
  // Besides the flags' own, those of the command and the tests.
  std::set<std::string> variables_ = {"LONGTAIL_CONFIG", "LONGTAIL_SERVER", "LONGTAIL_TENANT",
                                      "LONGTAIL_TLS",    "LONGTAIL_BIN",    "LONGTAIL_DATA"};
};

}  // namespace

std::variant<Settings, int> ReadSettings(int argc, char** argv) {
  Settings settings;
  settings.threads = UsableCores();
  settings.training_threads = std::max<size_t>(1, settings.threads / 2);
  if (const std::optional<int> status = Flags(settings).Parse(argc, argv)) return *status;
  return settings;
}

}  // namespace longtail
