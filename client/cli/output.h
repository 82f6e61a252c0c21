#pragma once

#include <chrono>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <ostream>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/commands.h"

namespace google::protobuf {
class Message;
}

namespace longtail {

using Json = nlohmann::ordered_json;

// In Protobuf's JSON form with the fields' own names, except that 64-bit numbers are numbers.
Json ToJson(const google::protobuf::Message& message);

// On one line.
std::string Dump(const Json& json);

// Prints a call's response as JSON, or else the text.
absl::Status Print(const Common& common, const google::protobuf::Message& response,
                   const std::string& text);

// A file, or standard output for "-".
absl::StatusOr<std::unique_ptr<std::ostream>> OpenOutput(const std::string& path);
absl::Status CloseOutput(const std::string& path, std::ostream& out);

// Shows long work on standard error: a bar in a terminal, and elsewhere a line now and then.
// Thread-safe.
class Progress {
 public:
  explicit Progress(std::string label) : label_(std::move(label)) {}
  ~Progress() { Clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // A share of 0 means that it is not known.
  void Update(double share, const std::string& detail = "");

  // Makes room for other output.
  void Clear();

 private:
  std::string label_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
  bool drawn_ = false;
};

}  // namespace longtail
