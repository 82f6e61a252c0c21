#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

// Tokens hold all that they stand for, so any replica can read one. Their checksum catches damage
// and mix-ups. It is no secret: a forged token can ask for nothing that a plain request cannot.
namespace longtail {

// A token is good only for the `purpose` that it was made for.
std::string MakeToken(std::string_view purpose, std::string_view content);
absl::StatusOr<std::string> OpenToken(std::string_view field, std::string_view purpose,
                                      const std::string& token);

// The same for a number. An empty token is 0.
std::string NumberToken(std::string_view purpose, uint64_t number);
absl::StatusOr<uint64_t> OpenNumberToken(std::string_view field, std::string_view purpose,
                                         const std::string& token);

// The purpose of a sync token, whose number is the log's time at a write.
inline constexpr std::string_view kSyncPurpose = "sync";

}  // namespace longtail
