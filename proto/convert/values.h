#pragma once

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/attributes.h"
#include "core/base/names.h"
#include "core/base/time.h"

// Names and Protobuf's well-known types, to and from the core's. `field` is what an error calls the
// value.
namespace longtail {

// The name of a tenant or a scenario.
std::string OrDefault(const std::string& name);

// Nothing for an empty name.
template <typename Enum, size_t N>
absl::StatusOr<std::optional<Enum>> ReadChoice(std::string_view field, const std::string& name,
                                               const std::array<std::string_view, N>& names) {
  if (name.empty()) return std::nullopt;
  return ParseName<Enum>(field, name, names);
}

// Flattens objects into dotted names, and lists into several values of one name.
absl::StatusOr<Attributes> ReadAttributes(std::string_view field,
                                          const google::protobuf::Struct& fields);
// The same for an update, in which a null or an empty list removes.
absl::StatusOr<AttributeChanges> ReadAttributeChanges(const google::protobuf::Struct& fields,
                                                      bool replaces);
void WriteAttributes(const Attributes& attributes, google::protobuf::Struct& fields);

absl::StatusOr<Micros> ReadTime(std::string_view field, const google::protobuf::Timestamp& time);
void WriteTime(Micros time, google::protobuf::Timestamp& out);

}  // namespace longtail
