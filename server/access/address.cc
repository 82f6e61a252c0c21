#include "server/access/address.h"

#include <arpa/inet.h>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace longtail {

std::pair<std::string, std::string> SplitAddress(const std::string& address) {
  const size_t colon = address.ends_with(']') ? std::string::npos : address.rfind(':');
  const std::string host = address.substr(0, colon);
  return {std::string(absl::StripSuffix(absl::StripPrefix(host, "["), "]")),
          colon == std::string::npos ? "" : address.substr(colon + 1)};
}

std::string WithPort(const std::string& address, int port) {
  return address.substr(0, address.size() - SplitAddress(address).second.size()) +
         std::to_string(port);
}

// No name but "localhost" is looked up: whoever owns another can point it anywhere, at any time.
bool IsLoopback(const std::string& address) {
  const std::string host = SplitAddress(address).first;
  in_addr four{};
  return host == "::1" || absl::EqualsIgnoreCase(host, "localhost") ||
         (inet_pton(AF_INET, host.c_str(), &four) == 1 && ntohl(four.s_addr) >> 24 == 127);
}

}  // namespace longtail
