#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace longtail {

// Reads a request in Protobuf's binary form. One with far too many values is refused before any of
// them takes memory.
absl::Status ParseRequest(std::string_view bytes, google::protobuf::Message& request);

// The same for Protobuf's JSON form.
absl::Status ParseJsonRequest(std::string_view text, google::protobuf::Message& request);

// A guess that is good enough to queue a request by: libraries write the tenant first.
std::string PeekTenant(std::string_view bytes);

}  // namespace longtail
