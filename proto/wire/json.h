#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "absl/status/status.h"

namespace longtail {

// Protobuf's JSON form, with the fields' own names, defaults included, on one line.
absl::Status WriteJson(const google::protobuf::Message& message, std::string& text);

}  // namespace longtail
