#include "proto/wire/dial.h"

#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"
#include "core/base/status.h"

namespace longtail {

absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const std::string& address,
                                                    const Credentials& credentials) {
  if (!std::ranges::all_of(credentials.api_key, absl::ascii_isgraph)) {
    return Invalid("the API key must be printable ASCII with no spaces");
  }
  if (credentials.tls_cert.empty() != credentials.tls_key.empty()) {
    return Invalid("a TLS certificate and its key go together");
  }
  grpc::SslCredentialsOptions pem;
  ASSIGN_OR_RETURN(pem.pem_root_certs, ReadFile(credentials.tls_ca));
  ASSIGN_OR_RETURN(pem.pem_cert_chain, ReadFile(credentials.tls_cert));
  ASSIGN_OR_RETURN(pem.pem_private_key, ReadFile(credentials.tls_key));
  const bool tls = credentials.tls || !credentials.tls_ca.empty() || !credentials.tls_cert.empty();

  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Calls with no deadline, Train and Backup, would otherwise wait for a dead server for good.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A name with several addresses, such as a headless service's, stands for replicas.
  arguments.SetLoadBalancingPolicyName("round_robin");
  return grpc::CreateCustomChannel(
      address, tls ? grpc::SslCredentials(pem) : grpc::InsecureChannelCredentials(), arguments);
}

void Present(const Credentials& credentials, grpc::ClientContext& context) {
  if (credentials.api_key.empty()) return;
  context.AddMetadata("authorization", "Bearer " + credentials.api_key);
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  if (path.empty()) return "";
  const std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  if (text.view().empty()) return Invalid(path, " is empty");
  return std::move(text).str();
}

}  // namespace longtail
