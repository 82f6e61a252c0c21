#include "server/config/settings.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <thread>

namespace longtail {
namespace {

// gRPC would take a missing port for 443, and a large one modulo 65,536.
std::string CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  const char* end = address.data() + address.size();
  uint16_t port = 0;
  if (colon == std::string::npos || colon == 0) return "must be HOST:PORT, not " + address;
  const auto parsed = std::from_chars(address.data() + colon + 1, end, port);
  return parsed.ec == std::errc() && parsed.ptr == end
             ? ""
             : "needs a port from 0 to 65535, not " + address;
}

}  // namespace

std::variant<Settings, int> ReadSettings(int argc, char** argv) {
  Settings settings;
  settings.threads = std::max(1U, std::thread::hardware_concurrency());
  settings.training_threads = std::max<size_t>(1, settings.threads / 2);

  CLI::App app("Serves recommendations over gRPC, and learns from feedback.", "longtail-server");
  app.set_version_flag("--version", LONGTAIL_VERSION);
  app.set_config("--config", "",
                 "A TOML file whose keys are these flags, without their dashes in front");
  app.allow_config_extras(CLI::config_extras_mode::error);
  app.footer("Example:\n  longtail-server --data-dir shop-data --listen 127.0.0.1:50051");
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    std::string variable = "LONGTAIL_" + name;
    for (char& c : variable) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
    return app.add_option("--" + name, value, help)->envname(variable)->capture_default_str();
  };
  add("data-dir", settings.data_dir, "Where the log and snapshots are kept");
  add("listen", settings.listen, "HOST:PORT for gRPC; port 0 picks a free one")
      ->check(CheckAddress);
  add("http", settings.http, "HOST:PORT for JSON over HTTP; off unless given")->check(CheckAddress);
  add("threads", settings.threads, "Threads that serve calls")->check(CLI::Range(1, 1024));
  add("training-threads", settings.training_threads, "Tenants that can train at once")
      ->check(CLI::Range(1, 1024));
  add("decision-bytes", settings.decision_bytes, "Disk for past decisions, such as 10GB")
      ->transform(CLI::AsSizeValue(false));
  add("snapshot-seconds", settings.snapshot_seconds,
      "The longest that a write waits for a snapshot, which also takes deleted users off the disk")
      ->check(CLI::Range(1, 86'400));
  add("log-format", settings.log_format, "Of the messages on standard error")
      ->check(CLI::IsMember({"text", "json"}));
  add("log-level", settings.log_level, "The least that is logged")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  return settings;
}

}  // namespace longtail
