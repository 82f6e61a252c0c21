#include "server/http/json.h"

#include <google/protobuf/util/json_util.h>

namespace longtail {

absl::Status ReadJson(std::string_view text, google::protobuf::Message& message) {
  const auto parsed =
      google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &message);
  if (parsed.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(parsed.message().as_string().substr(0, 500));
}

absl::Status WriteJson(const google::protobuf::Message& message, std::string& text) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = options.preserve_proto_field_names = true;
  const auto printed = google::protobuf::util::MessageToJsonString(message, &text, options);
  text += '\n';
  return printed.ok() ? absl::OkStatus() : absl::InternalError(printed.ToString());
}

}  // namespace longtail
