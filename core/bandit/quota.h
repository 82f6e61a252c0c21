#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "core/base/rows.h"

namespace longtail {

// Lets a list hold only so many items of any group.
class Quota {
 public:
  // `groups` has a row for each offer, and must outlive the quota.
  Quota(const Rows<uint64_t>& groups, size_t most) : groups_(&groups), most_(most) {}

  bool IsFull(uint64_t group) const {
    const auto found = taken_.find(group);
    return found != taken_.end() && found->second >= most_;
  }

  bool Allows(size_t offer) const {
    return std::ranges::none_of((*groups_)[offer], [&](uint64_t group) { return IsFull(group); });
  }

  void Take(size_t offer) {
    for (const uint64_t group : (*groups_)[offer]) ++taken_[group];
  }

 private:
  const Rows<uint64_t>* groups_;
  size_t most_;
  absl::flat_hash_map<uint64_t, size_t> taken_;
};

}  // namespace longtail
