#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace longtail {

struct Node;

// A socket that serves a node's calls. Destroying it stops new calls, and lets those in progress
// finish.
class Listener {
 public:
  virtual ~Listener() = default;

  // HOST:PORT, with the port that it was given if it asked for any free one.
  virtual std::string address() const = 0;
};

// gRPC, with health checks and reflection.
absl::StatusOr<std::unique_ptr<Listener>> ListenGrpc(Node& node, const std::string& address,
                                                     size_t threads);

}  // namespace longtail
