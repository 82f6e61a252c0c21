#pragma once

#include <google/protobuf/message_lite.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/base/time.h"

// How keys and values are laid out; docs/storage.md describes the whole format.
namespace longtail {

inline constexpr uint8_t kFormatVersion = 1;

// Eight bytes, most significant first, so that keys sort as their numbers do.
std::string BigEndian(uint64_t number);
uint64_t ReadBigEndian(std::string_view bytes);
inline Micros ReadTime(std::string_view bytes) { return static_cast<Micros>(ReadBigEndian(bytes)); }

// The format version, a checksum, and the message.
std::string Seal(const google::protobuf::MessageLite& message);

// DATA_LOSS if the version is unknown or the checksum is wrong.
absl::Status Unseal(std::string_view sealed, google::protobuf::MessageLite& message);

}  // namespace longtail
