#include "proto/convert/values.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <string>

#include "core/base/limits.h"
#include "core/engine/settings.h"

namespace longtail {
namespace {

using google::protobuf::Value;
using google::protobuf::util::TimeUtil;

absl::Status Flatten(const std::string& name, const Value& value, bool in_list, size_t depth,
                     Attributes& out) {
  if (depth > limits::kDepth) {
    return Invalid("is nested more than ", limits::kDepth, " levels deep");
  }
  if (name.size() > limits::kIdBytes) {
    return Invalid("has a name of over ", limits::kIdBytes, " bytes");
  }
  if (value.has_number_value()) out.push_back({name, value.number_value(), in_list});
  if (value.has_bool_value()) out.push_back({name, value.bool_value(), in_list});
  if (value.has_string_value()) out.push_back({name, value.string_value(), in_list});
  if (out.size() > limits::kAttributeValues) {
    return Invalid("has more than ", limits::kAttributeValues, " values");
  }
  for (const Value& member : value.list_value().values()) {
    RETURN_IF_ERROR(Flatten(name, member, true, depth + 1, out));
  }
  for (const auto& [key, member] : value.struct_value().fields()) {
    RETURN_IF_ERROR(Flatten(absl::StrCat(name, ".", key), member, in_list, depth + 1, out));
  }
  return absl::OkStatus();
}

// For values that have passed Flatten, and so are not deeply nested.
absl::Status FindRemoved(const std::string& prefix, const google::protobuf::Struct& fields,
                         std::vector<std::string>& removed) {
  for (const auto& [name, value] : fields.fields()) {
    if (value.has_struct_value()) {
      RETURN_IF_ERROR(FindRemoved(prefix + name + ".", value.struct_value(), removed));
    } else if (value.has_null_value() || value.has_list_value()) {
      removed.push_back(prefix + name);
    }
    // A wide file can have an empty cell for each of its columns.
    constexpr size_t kMost = 4096;
    if (removed.size() > kMost) return Invalid("attributes has more than ", kMost, " nulls");
  }
  return absl::OkStatus();
}

}  // namespace

std::string OrDefault(const std::string& name) {
  return name.empty() ? std::string(kDefaultName) : name;
}

absl::StatusOr<Attributes> ReadAttributes(std::string_view field,
                                          const google::protobuf::Struct& fields) {
  Attributes attributes;
  for (const auto& [name, value] : fields.fields()) {
    const absl::Status status = Flatten(name, value, false, 1, attributes);
    if (!status.ok()) return Invalid(Absl(field), " ", status.message());
  }
  std::ranges::stable_sort(attributes, {}, &Attribute::name);
  return attributes;
}

absl::StatusOr<AttributeChanges> ReadAttributeChanges(const google::protobuf::Struct& fields,
                                                      bool replaces) {
  AttributeChanges changes{.replaces = replaces};
  ASSIGN_OR_RETURN(changes.set, ReadAttributes("attributes", fields));
  if (!replaces) RETURN_IF_ERROR(FindRemoved("", fields, changes.removed));
  std::ranges::sort(changes.removed);
  return changes;
}

void WriteAttributes(const Attributes& attributes, google::protobuf::Struct& fields) {
  for (const Attribute& attribute : attributes) {
    Value* value = &(*fields.mutable_fields())[attribute.name];
    if (attribute.in_list) value = value->mutable_list_value()->add_values();
    if (const auto* number = std::get_if<double>(&attribute.value)) {
      value->set_number_value(*number);
    }
    if (const auto* flag = std::get_if<bool>(&attribute.value)) value->set_bool_value(*flag);
    if (const auto* text = std::get_if<std::string>(&attribute.value)) {
      value->set_string_value(*text);
    }
  }
}

absl::StatusOr<Micros> ReadTime(std::string_view field, const google::protobuf::Timestamp& time) {
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds || time.nanos() < 0 ||
      time.nanos() >= 1'000'000'000) {
    return Invalid(Absl(field),
                   " is not a valid timestamp: its seconds count from 1970, up to the year 9999");
  }
  return TimeUtil::TimestampToMicroseconds(time);
}

void WriteTime(Micros time, google::protobuf::Timestamp& out) {
  out = TimeUtil::MicrosecondsToTimestamp(time);
}

}  // namespace longtail
