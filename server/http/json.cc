#include "server/http/json.h"

#include <google/protobuf/util/json_util.h>

#include <google/protobuf/util/type_resolver_util.h>

#include "server/rpc/parse.h"

namespace longtail {

absl::Status ReadJson(std::string_view text, google::protobuf::Message& message) {
  static const std::unique_ptr<google::protobuf::util::TypeResolver> kTypes(
      google::protobuf::util::NewTypeResolverForDescriptorPool(
          "type.googleapis.com", google::protobuf::DescriptorPool::generated_pool()));
  std::string bytes;
  const auto parsed = google::protobuf::util::JsonToBinaryString(
      kTypes.get(), "type.googleapis.com/" + message.GetTypeName(), {text.data(), text.size()},
      &bytes);
  if (parsed.ok()) return ParseRequest(bytes, message);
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
