#include "server/store/encoding.h"

#include "core/base/hash.h"
#include "core/base/status.h"

namespace longtail {
namespace {

constexpr size_t kHeader = 1 + sizeof(uint64_t);

}  // namespace

std::string BigEndian(uint64_t number) {
  std::string bytes(sizeof number, 0);
  for (size_t i = bytes.size(); i-- > 0; number >>= 8) bytes[i] = static_cast<char>(number);
  return bytes;
}

uint64_t ReadBigEndian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes.substr(0, sizeof number)) {
    number = (number << 8) | static_cast<uint8_t>(byte);
  }
  return number;
}

std::string Seal(const google::protobuf::MessageLite& message) {
  std::string sealed(kHeader, static_cast<char>(kFormatVersion));
  message.AppendToString(&sealed);
  return sealed.replace(1, kHeader - 1,
                        BigEndian(StableHash(std::string_view(sealed).substr(kHeader))));
}

absl::Status Unseal(std::string_view sealed, google::protobuf::MessageLite& message) {
  if (sealed.size() < kHeader) return absl::DataLossError("it is cut short");
  if (const auto version = static_cast<uint8_t>(sealed[0]); version != kFormatVersion) {
    return absl::DataLossError(absl::StrCat("it has format version ", version,
                                            ", and this release reads version ", kFormatVersion));
  }
  const std::string_view payload = sealed.substr(kHeader);
  if (ReadBigEndian(sealed.substr(1)) != StableHash(payload)) {
    return absl::DataLossError("its checksum is wrong");
  }
  if (message.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return absl::OkStatus();
  }
  return absl::DataLossError("it cannot be parsed");
}

}  // namespace longtail
