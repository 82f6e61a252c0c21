#pragma once

#include "client/cli/commands.h"
#include "client/cpp/client.h"

namespace longtail {

ClientOptions OptionsOf(const Common& common);
inline Client Connect(const Common& common) { return Client(OptionsOf(common)); }

// Reads the JSON of --request, which may be empty.
absl::Status ParseRequest(const std::string& json, v1::RecommendRequest& request);

}  // namespace longtail
