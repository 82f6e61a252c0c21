#include "client/cli/remote.h"

#include <google/protobuf/util/json_util.h>

#include <cstdlib>

#include "core/base/status.h"

namespace longtail {

ClientOptions OptionsOf(const Common& common) {
  ClientOptions options{
      .tenant = common.tenant,
      .timeout = std::chrono::milliseconds(static_cast<int64_t>(1000 * common.timeout)),
      .credentials = common.credentials};
  // The variable is read here, so that it alone never sends a simulation to a real server.
  if (const char* usual = std::getenv("LONGTAIL_SERVER")) options.server = usual;
  if (!common.server.empty()) options.server = common.server;
  return options;
}

absl::Status ParseRequest(const std::string& json, v1::RecommendRequest& request) {
  if (json.empty()) return absl::OkStatus();
  const auto parsed = google::protobuf::util::JsonStringToMessage(json, &request);
  return parsed.ok() ? absl::OkStatus() : Invalid("--request: ", parsed.message().as_string());
}

}  // namespace longtail
