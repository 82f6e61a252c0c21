#pragma once

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/attributes.h"
#include "core/base/time.h"

// Protobuf's well-known types, to and from the core's. `field` is what an error calls the value.
namespace longtail {

// Flattens objects into dotted names, and lists into several values of one name.
absl::StatusOr<Attributes> ReadAttributes(std::string_view field,
                                          const google::protobuf::Struct& fields);
void WriteAttributes(const Attributes& attributes, google::protobuf::Struct& fields);

absl::StatusOr<Micros> ReadTime(std::string_view field, const google::protobuf::Timestamp& time);
void WriteTime(Micros time, google::protobuf::Timestamp& out);

}  // namespace longtail
