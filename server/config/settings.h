#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

namespace longtail {

// The process's own settings. Those of tenants and scenarios are in the log.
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
};

// Reads flags, the file that --config names, and LONGTAIL_* variables, in that order of precedence.
// After --help or a mistake, it prints what is due and returns the status to exit with.
std::variant<Settings, int> ReadSettings(int argc, char** argv);

}  // namespace longtail
