#pragma once

#include <array>
#include <bitset>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace longtail {

enum class Scope : uint8_t { kRecommend, kFeedback, kMetrics, kAdmin };

// What a key may do.
struct Grant {
  // `admin` includes the other scopes.
  absl::Status CheckScope(Scope scope) const;
  absl::Status CheckTenant(const std::string& tenant) const;
  absl::Status CheckEveryTenant() const;

  std::bitset<4> scopes;
  std::set<std::string> tenants;  // Empty: all of them.
};

// The API keys that the server knows. No message of its own ever holds one.
class Keys {
 public:
  // Each argument may be empty. docs/security.md gives the file's format.
  static absl::StatusOr<Keys> Load(const std::string& root_key, const std::string& metrics_key,
                                   const std::string& file);

  // The grant of the key in an Authorization header, if it has the scope. With no keys at all,
  // everyone may do everything. The time taken says nothing of how near a guess was.
  absl::StatusOr<const Grant*> Admit(std::string_view authorization, Scope scope) const;

  bool empty() const { return keys_.empty(); }

  // One with every right, for calling other replicas. Empty if there is none.
  const std::string& root() const { return root_; }

 private:
  using Digest = std::array<unsigned char, 32>;

  absl::Status Add(const std::string& key, Grant grant);

  std::vector<std::pair<Digest, Grant>> keys_;
  std::string root_;
};

}  // namespace longtail
