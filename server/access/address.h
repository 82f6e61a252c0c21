#pragma once

#include <string>
#include <utility>

namespace longtail {

// HOST:PORT in two, without the brackets of an IPv6 host.
std::pair<std::string, std::string> SplitAddress(const std::string& address);

// The same host, as it was written, with another port.
std::string WithPort(const std::string& address, int port);

// Whether only this machine can reach a socket at HOST:PORT.
bool IsLoopback(const std::string& address);

}  // namespace longtail
