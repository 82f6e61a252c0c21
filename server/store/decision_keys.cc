#include "server/store/decision_keys.h"

#include "core/base/hash.h"
#include "core/base/status.h"
#include "server/store/encoding.h"

namespace longtail {

std::string DecisionKey(std::string_view tenant, const Round& round) {
  return absl::StrCat(BigEndian(round.time), BigEndian(round.serial), Absl(tenant));
}

std::string_view TenantOfDecision(std::string_view key) {
  return key.substr(sizeof(Round::time) + sizeof(Round::serial));
}

// Visitors' keys start with 'u' or 's', so this cannot be taken for one.
std::string ListPrefix(std::string_view tenant, std::string_view id) {
  return VisitorPrefix(tenant, absl::StrCat("r", Absl(id)));
}

std::string VisitorPrefix(std::string_view tenant, std::string_view key) {
  return DigestPrefix(tenant, StableHash128(key));
}

std::string DigestPrefix(std::string_view tenant, const std::array<char, 16>& digest) {
  const auto hash = StableHash128({digest.data(), digest.size()}, StableHash(tenant));
  return {hash.begin(), hash.end()};
}

std::string IndexKey(const std::string& prefix, uint64_t serial) {
  return prefix + BigEndian(~serial);
}

std::string Mark(std::string_view item_id) {
  constexpr size_t kMarkBytes = 4;
  return BigEndian(StableHash(item_id)).substr(0, kMarkBytes);
}

Micros IndexEntry::time() const { return ReadTime(value); }

bool IndexEntry::Has(std::string_view mark) const {
  for (size_t i = sizeof(Micros); i < value.size(); i += mark.size()) {
    if (value.substr(i, mark.size()) == mark) return true;
  }
  return false;
}

std::string IndexEntry::DecisionKey(std::string_view tenant) const {
  const uint64_t serial = ~ReadBigEndian(key.substr(key.size() - sizeof serial));
  return longtail::DecisionKey(tenant, {.serial = serial, .time = time()});
}

}  // namespace longtail
