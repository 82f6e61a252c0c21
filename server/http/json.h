#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

#include "absl/status/status.h"

// Protobuf's JSON form.
namespace longtail {

absl::Status ReadJson(std::string_view text, google::protobuf::Message& message);

// With the fields' own names, defaults included, on one line.
absl::Status WriteJson(const google::protobuf::Message& message, std::string& text);

}  // namespace longtail
