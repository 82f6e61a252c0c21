#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"

namespace longtail {

// String ids to dense indices and back. An erased id's index is reused once it has rested through
// two sweeps, by when nobody who looked it up still has it.
template <typename Index>
class IdTable {
 public:
  static constexpr size_t kRested = 2;

  IdTable() = default;
  IdTable(IdTable&&) noexcept = default;
  IdTable& operator=(IdTable&&) noexcept = default;
  IdTable(const IdTable&) = delete;  // The map's keys point into `ids_`.
  IdTable& operator=(const IdTable&) = delete;
  ~IdTable() = default;

  std::optional<Index> Find(std::string_view id) const {
    const auto found = indices_.find(id);
    return found == indices_.end() ? std::nullopt : std::optional(found->second);
  }

  // The id's index. A new id takes the lowest that has rested, or else the next. An empty id takes
  // one and leaves it vacant.
  Index Intern(std::string_view id) {
    if (const auto found = Find(id)) return *found;
    auto index = static_cast<Index>(ids_.size());
    if (auto& rested = vacant_[kRested]; rested.empty()) {
      ids_.emplace_back();
    } else {
      index = rested.extract(rested.begin()).value();
    }
    if (id.empty()) {
      vacant_[0].insert(index);
    } else {
      indices_.emplace(ids_[static_cast<size_t>(index)] = id, index);
    }
    return index;
  }

  void Erase(Index index) {
    std::string& id = ids_[static_cast<size_t>(index)];
    indices_.erase(id);
    id = {};
    vacant_[0].insert(index);
  }

  void Sweep() {
    for (size_t sweeps = kRested; sweeps > 0; --sweeps) vacant_[sweeps].merge(vacant_[sweeps - 1]);
  }

  // The vacant indices that have rested through so many sweeps.
  const absl::btree_set<Index>& Vacant(size_t sweeps) const { return vacant_[sweeps]; }
  // Puts back what `Vacant` told, once every index has been interned again.
  void RestoreRest(Index index, size_t sweeps) {
    if (vacant_[0].erase(index) > 0) vacant_[std::min(sweeps, kRested)].insert(index);
  }

  const std::string& Id(Index index) const { return ids_[static_cast<size_t>(index)]; }
  size_t size() const { return ids_.size(); }

 private:
  std::deque<std::string> ids_;
  absl::flat_hash_map<std::string_view, Index> indices_;
  std::array<absl::btree_set<Index>, kRested + 1> vacant_;
};

}  // namespace longtail
