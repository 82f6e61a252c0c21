#include "server/access/keys.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <toml++/toml.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "proto/wire/dial.h"

namespace longtail {
namespace {

constexpr std::array<std::string_view, 4> kScopeNames = {"recommend", "feedback", "metrics",
                                                         "admin"};

Grant Granting(Scope scope) { return {.scopes = 1U << static_cast<size_t>(scope)}; }

std::array<unsigned char, 32> Sha256(std::string_view text) {
  std::array<unsigned char, 32> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return digest;
}

absl::StatusOr<std::set<std::string>> ReadNames(const toml::table& entry, const char* field) {
  const toml::array* list = entry[field].as_array();
  if (list == nullptr || !list->is_homogeneous<std::string>()) {
    return Invalid(field, " must be a list of one or more strings");
  }
  std::set<std::string> names;
  for (const toml::node& name : *list) names.insert(name.as_string()->get());
  return names;
}

absl::StatusOr<Grant> ReadGrant(const toml::table& entry) {
  for (const auto& [field, value] : entry) {
    if (field == "key" || field == "scopes" || field == "tenants") continue;
    // A long name may be a key that was put in the wrong place.
    return Invalid("it may have key, scopes and tenants, but not ",
                   Absl(field.str().substr(0, 10)));
  }
  Grant grant;
  ASSIGN_OR_RETURN(const auto scopes, ReadNames(entry, "scopes"));
  for (const std::string& name : scopes) {
    const auto* found = std::ranges::find(kScopeNames, name);
    if (found == kScopeNames.end()) {
      return Invalid("a scope is recommend, feedback, metrics or admin, not ", name.substr(0, 10));
    }
    grant.scopes.set(found - kScopeNames.begin());
  }
  if (entry.contains("tenants")) {
    ASSIGN_OR_RETURN(grant.tenants, ReadNames(entry, "tenants"));
  }
  return grant;
}

absl::StatusOr<toml::array> ReadEntries(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  try {
    const toml::table file = toml::parse(text);
    const toml::array* entries = file["keys"].as_array();
    if (entries != nullptr && entries->is_array_of_tables() && file.size() == 1) return *entries;
    return Invalid(path, " must hold [[keys]] tables, and nothing else");
  } catch (const toml::parse_error& error) {
    // The parser's own words could quote a key.
    return Invalid(path, " is not TOML at line ", error.source().begin.line);
  }
}

}  // namespace

absl::Status Grant::CheckScope(Scope scope) const {
  const auto place = static_cast<size_t>(scope);
  if (scopes[place] || scopes[static_cast<size_t>(Scope::kAdmin)]) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("this API key lacks the scope ", Absl(kScopeNames[place])));
}

absl::Status Grant::CheckTenant(const std::string& tenant) const {
  if (tenants.empty() || tenants.contains(tenant)) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat("this API key is not for the tenant ", tenant));
}

absl::Status Grant::CheckEveryTenant() const {
  if (tenants.empty()) return absl::OkStatus();
  return absl::PermissionDeniedError("this needs an API key that is not tied to tenants");
}

absl::StatusOr<Keys> Keys::Load(const std::string& root_key, const std::string& metrics_key,
                                const std::string& file) {
  Keys keys;
  if (!root_key.empty()) {
    RETURN_IF_ERROR(Within("--api-key", keys.Add(root_key, Granting(Scope::kAdmin))));
  }
  if (!metrics_key.empty()) {
    RETURN_IF_ERROR(Within("--metrics-key", keys.Add(metrics_key, Granting(Scope::kMetrics))));
  }
  if (file.empty()) return keys;
  ASSIGN_OR_RETURN(const toml::array entries, ReadEntries(file));
  for (size_t i = 0; i < entries.size(); ++i) {
    const toml::table& entry = *entries[i].as_table();
    const absl::StatusOr<Grant> grant = ReadGrant(entry);
    RETURN_IF_ERROR(
        Within(absl::StrCat(file, ", key number ", i + 1),
               grant.ok() ? keys.Add(entry["key"].value_or(""), *grant) : grant.status()));
  }
  return keys;
}

absl::Status Keys::Add(const std::string& key, Grant grant) {
  constexpr size_t kShortest = 16;
  if (key.size() < kShortest || !std::ranges::all_of(key, absl::ascii_isgraph)) {
    return Invalid("a key is ", kShortest, " or more printable ASCII characters, with no spaces");
  }
  const Digest digest = Sha256(key);
  if (std::ranges::contains(keys_, digest, &std::pair<Digest, Grant>::first)) {
    return Invalid("the same key is given twice");
  }
  if (root_.empty() && grant.CheckScope(Scope::kAdmin).ok() && grant.tenants.empty()) root_ = key;
  keys_.emplace_back(digest, std::move(grant));
  return absl::OkStatus();
}

absl::StatusOr<const Grant*> Keys::Admit(std::string_view authorization, Scope scope) const {
  static const Grant kEverything = Granting(Scope::kAdmin);
  constexpr std::string_view kScheme = "Bearer ";
  if (keys_.empty()) return &kEverything;
  if (!absl::StartsWithIgnoreCase(Absl(authorization), Absl(kScheme))) {
    return absl::UnauthenticatedError("an API key is needed, as in Authorization: Bearer KEY");
  }
  const Digest given = Sha256(authorization.substr(kScheme.size()));
  const Grant* found = nullptr;
  for (const auto& [digest, grant] : keys_) {
    if (CRYPTO_memcmp(digest.data(), given.data(), given.size()) == 0) found = &grant;
  }
  if (found == nullptr) return absl::UnauthenticatedError("the API key is not known");
  RETURN_IF_ERROR(found->CheckScope(scope));
  return found;
}

}  // namespace longtail
