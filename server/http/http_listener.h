#pragma once

#include "server/rpc/listener.h"

namespace longtail {

// HTTP/1.1 with keep-alive, and limits on bodies, connections and idle time.
absl::StatusOr<std::unique_ptr<Listener>> ListenHttp(Node& node, const std::string& address,
                                                     size_t threads);

}  // namespace longtail
