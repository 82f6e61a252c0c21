#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/base/hash.h"
#include "core/history/users.h"

namespace longtail {

// How many daily sweeps have passed since each session, and each item that is not listed, was last
// named. It is empty until a tenant's first sweep. Not thread-safe.
struct Idleness {
  void Use(ItemIndex item) {
    if (Raw(item) < items.size()) items[Raw(item)] = 0;
  }
  void Use(const Visitor& visitor) {
    if (!sessions.empty()) sessions.erase(StableHash(visitor.SessionKey()));
  }

  uint32_t Of(ItemIndex item) const { return Raw(item) < items.size() ? items[Raw(item)] : 0; }
  uint32_t Of(std::string_view session_key) const {
    const auto found = sessions.find(StableHash(session_key));
    return found == sessions.end() ? 0 : found->second;
  }

  void Set(ItemIndex item, uint32_t days) {
    if (days > 0 && Raw(item) >= items.size()) items.resize(Raw(item) + 1);
    if (Raw(item) < items.size()) items[Raw(item)] = days;
  }
  void Set(std::string_view session_key, uint32_t days) {
    if (days > 0) sessions[StableHash(session_key)] = days;
  }

  Micros swept = 0;  // The log time of the last sweep.
  std::vector<uint32_t> items;
  absl::flat_hash_map<uint64_t, uint32_t> sessions;
};

}  // namespace longtail
