#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/keys.h"
#include "server/access/tls.h"

namespace longtail {

struct Node;

// Each listener's limits.
inline constexpr size_t kMostBodyBytes = 256 << 20;              // Of all requests on their way in.
inline constexpr auto kTransferTime = std::chrono::seconds(30);  // For a request, or an answer.
inline constexpr auto kDrainTime = std::chrono::seconds(3);      // For calls, at a stop.

// What the listeners share.
struct Front {
  const Keys keys;
  const Tls tls;
  const size_t threads;               // For each listener.
  std::atomic<Node*> node = nullptr;  // Null until the data is loaded.
  std::atomic<bool> ready = false;    // Whether a balancer should send calls.
  std::atomic<bool> writable = true;  // Whether writes are getting through.
  std::atomic<bool> stopping = false;
};

// A socket that serves a node's calls. Destroying it stops new calls, and lets those in progress
// finish.
class Listener {
 public:
  virtual ~Listener() = default;

  // HOST:PORT, with the port that it was given if it asked for any free one.
  virtual std::string address() const = 0;
};

// gRPC, with health checks and reflection. The front must have its node.
absl::StatusOr<std::unique_ptr<Listener>> ListenGrpc(const Front& front,
                                                     const std::string& address);

}  // namespace longtail
