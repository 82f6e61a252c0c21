#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

// gRPC 1.51 would expand a request whole before it applied any limit, so it hands them over as they
// came.
namespace longtail {

// No Protobuf message starts as gzip does: that would be a field of wire type 7.
inline bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

// RESOURCE_EXHAUSTED as soon as it has passed `most_bytes`.
absl::StatusOr<std::string> Gunzip(std::string_view bytes, size_t most_bytes);

}  // namespace longtail
