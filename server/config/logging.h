#pragma once

#include "server/config/settings.h"

namespace longtail {

// Sends the server's messages, and those of gRPC and Protobuf, to standard error.
void StartLogging(const Settings& settings);

}  // namespace longtail
