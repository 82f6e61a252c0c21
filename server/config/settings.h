#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "formats/file_options.h"

namespace longtail {

// The process's own settings; settings.cc has their help. Those of tenants and scenarios are in the
// log.
struct Settings {
  std::string data_dir = "longtail-data";
  std::string listen = "127.0.0.1:50051";
  std::string http;
  size_t threads = 1;
  size_t training_threads = 1;
  uint64_t decision_bytes = uint64_t{10} << 30;
  int snapshot_seconds = 900;
  std::string log_format = "text";
  std::string log_level = "info";

  std::string api_key;
  std::string metrics_key;
  std::string api_keys_file;
  bool allow_unauthenticated = false;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string tls_ca;

  std::string kafka_brokers;
  std::string kafka_topic = "longtail";
  std::string kafka_settings;
  std::string advertise;
  std::optional<double> drain_seconds;
  bool new_log = false;

  std::string click_topic;
  std::string click_brokers;
  std::string click_settings;
  std::string click_group;
  std::string click_tenant = "default";
  FileOptions click_fields;
};

// Reads flags, the file that --config names, and LONGTAIL_* variables, in that order of precedence.
// After --help or a mistake, it prints what is due and returns the status to exit with.
std::variant<Settings, int> ReadSettings(int argc, char** argv);

}  // namespace longtail
