#include "server/rpc/parse.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>
#include <google/protobuf/wire_format_lite.h>

#include "core/base/limits.h"
#include "core/base/status.h"

namespace longtail {
namespace {

using google::protobuf::internal::WireFormatLite;

// Counts a message's values, with those of the messages in it, until `left` runs out.
void CountValues(google::protobuf::io::CodedInputStream& input,
                 const google::protobuf::Descriptor& type, int64_t& left) {
  for (uint32_t tag = 0; (tag = input.ReadTag()) != 0 && --left >= 0;) {
    const auto* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    if (field == nullptr || field->message_type() == nullptr ||
        WireFormatLite::GetTagWireType(tag) != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      if (!WireFormatLite::SkipField(&input, tag)) return;
      continue;
    }
    int length = 0;
    if (!input.ReadVarintSizeAsInt(&length)) return;
    const auto [limit, depth_left] = input.IncrementRecursionDepthAndPushLimit(length);
    if (depth_left < 0) return;
    CountValues(input, *field->message_type(), left);
    if (!input.DecrementRecursionDepthAndPopLimit(limit)) return;
  }
}

}  // namespace

absl::Status ParseRequest(std::string_view bytes, google::protobuf::Message& request) {
  // A value takes two bytes or more, and a valid request's average over four.
  constexpr int64_t kMostValues = limits::kMessageBytes / 4;
  constexpr size_t kMostTopValues = 10 * limits::kBatch;
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  if (bytes.size() > 2 * kMostTopValues) {
    google::protobuf::io::CodedInputStream top(data, size);
    size_t count = 0;
    for (uint32_t tag = 0; (tag = top.ReadTag()) != 0 && WireFormatLite::SkipField(&top, tag);) {
      ++count;
    }
    int64_t left = kMostValues;
    google::protobuf::io::CodedInputStream all(data, size);
    if (size > 2 * kMostValues) CountValues(all, *request.GetDescriptor(), left);
    if (count > kMostTopValues || left < 0) {
      return Invalid("the message has too many values; the limit for a list is ", limits::kBatch);
    }
  }
  if (request.ParseFromArray(data, size)) return absl::OkStatus();
  return Invalid("the message is not a valid ", request.GetTypeName(),
                 "; its strings must be UTF-8");
}

absl::Status ParseJsonRequest(std::string_view text, google::protobuf::Message& request) {
  static const std::unique_ptr<google::protobuf::util::TypeResolver> kTypes(
      google::protobuf::util::NewTypeResolverForDescriptorPool(
          "type.googleapis.com", google::protobuf::DescriptorPool::generated_pool()));
  std::string bytes;
  const auto parsed = google::protobuf::util::JsonToBinaryString(
      kTypes.get(), "type.googleapis.com/" + request.GetTypeName(), {text.data(), text.size()},
      &bytes);
  if (parsed.ok()) return ParseRequest(bytes, request);
  return absl::InvalidArgumentError(parsed.message().as_string().substr(0, 500));
}

std::string PeekTenant(std::string_view bytes) {
  if (bytes.size() < 2 || bytes[0] != '\n') return "";
  return std::string(
      bytes.substr(2, std::min<size_t>(static_cast<uint8_t>(bytes[1]), limits::kNameBytes)));
}

}  // namespace longtail
