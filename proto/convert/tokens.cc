#include "proto/convert/tokens.h"

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "core/base/hash.h"
#include "core/base/status.h"

namespace longtail {
namespace {

constexpr size_t kChecksumBytes = 6;

std::string Checksum(std::string_view purpose, std::string_view content) {
  return {StableHash128(content, StableHash(purpose)).data(), kChecksumBytes};
}

absl::Status Foreign(std::string_view field) {
  return Invalid(Absl(field), " is not one that was given for this call");
}

}  // namespace

std::string MakeToken(std::string_view purpose, std::string_view content) {
  return absl::WebSafeBase64Escape(Checksum(purpose, content).append(content));
}

absl::StatusOr<std::string> OpenToken(std::string_view field, std::string_view purpose,
                                      const std::string& token) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(token, &bytes) || bytes.size() < kChecksumBytes) {
    return Foreign(field);
  }
  std::string content = bytes.substr(kChecksumBytes);
  if (!bytes.starts_with(Checksum(purpose, content))) return Foreign(field);
  return content;
}

std::string NumberToken(std::string_view purpose, uint64_t number) {
  return MakeToken(purpose, std::to_string(number));
}

absl::StatusOr<uint64_t> OpenNumberToken(std::string_view field, std::string_view purpose,
                                         const std::string& token) {
  if (token.empty()) return 0;
  ASSIGN_OR_RETURN(const std::string digits, OpenToken(field, purpose, token));
  int64_t number = 0;
  if (!absl::SimpleAtoi(digits, &number) || number < 0) return Foreign(field);
  return number;
}

}  // namespace longtail
