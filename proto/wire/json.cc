#include "proto/wire/json.h"

#include <google/protobuf/util/json_util.h>

namespace longtail {

absl::Status WriteJson(const google::protobuf::Message& message, std::string& text) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = options.preserve_proto_field_names = true;
  const auto printed = google::protobuf::util::MessageToJsonString(message, &text, options);
  text += '\n';
  return printed.ok() ? absl::OkStatus() : absl::InternalError(printed.ToString());
}

}  // namespace longtail
