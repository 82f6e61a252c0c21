#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct ssl_ctx_st;

namespace longtail {

// The server's certificate, for both ports.
struct Tls {
  // Reads PEM files, and checks that they fit together. With no paths, TLS is off.
  static absl::StatusOr<Tls> Load(const std::string& cert, const std::string& key,
                                  const std::string& client_ca);

  std::string cert;  // The files' text.
  std::string key;
  std::string client_ca;                // If there is one, callers need a certificate from it.
  std::shared_ptr<ssl_ctx_st> context;  // All three, as OpenSSL uses them. Null if TLS is off.
};

}  // namespace longtail
