#include "server/access/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "core/base/status.h"
#include "proto/wire/dial.h"

namespace longtail {
namespace {

absl::Status Unusable(const char* flag, const std::string& path) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  return Invalid(flag, " ", path,
                 " cannot be used: ", reason != nullptr ? reason : "it is not PEM");
}

}  // namespace

absl::StatusOr<Tls> Tls::Load(const std::string& cert, const std::string& key,
                              const std::string& client_ca) {
  Tls tls;
  if (cert.empty() && key.empty() && client_ca.empty()) return tls;
  if (cert.empty() || key.empty()) return Invalid("TLS needs both --tls-cert and --tls-key");
  ASSIGN_OR_RETURN(tls.cert, ReadFile(cert));
  ASSIGN_OR_RETURN(tls.key, ReadFile(key));
  ASSIGN_OR_RETURN(tls.client_ca, ReadFile(client_ca));

  tls.context = {SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  SSL_CTX* context = tls.context.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A key with a passphrase is an error, and not a prompt.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, cert.c_str()) != 1) {
    return Unusable("--tls-cert", cert);
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return Unusable("--tls-key", key);
  }
  if (client_ca.empty()) return tls;
  if (SSL_CTX_load_verify_file(context, client_ca.c_str()) != 1) {
    return Unusable("--tls-client-ca", client_ca);
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // Without one, OpenSSL fails each verified client that tries to resume a session.
  constexpr unsigned char kSessionContext = 1;
  SSL_CTX_set_session_id_context(context, &kSessionContext, 1);
  return tls;
}

}  // namespace longtail
