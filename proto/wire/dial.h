#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

// How a client, or a replica, reaches a server.
namespace longtail {

struct Credentials {
  std::string api_key;
  bool tls = false;  // Any of the files below implies it.
  // PEM files. With no `tls_ca`, the system's authorities are trusted. The others are for mutual
  // TLS.
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
};

// Fails if a file cannot be read, or the key could not be sent. It connects at the first call.
absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const std::string& address,
                                                    const Credentials& credentials);

void Present(const Credentials& credentials, grpc::ClientContext& context);

// All of a small file. No path gives no text.
absl::StatusOr<std::string> ReadFile(const std::string& path);

}  // namespace longtail
