#pragma once

#include "server/rpc/listener.h"

namespace longtail {

// HTTP/1.1 with keep-alive, and limits on bodies, connections and idle time.
absl::StatusOr<std::unique_ptr<Listener>> ListenHttp(const Front& front,
                                                     const std::string& address);

}  // namespace longtail
