#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace longtail {

// String ids to dense indices and back. Indices count up from zero and are never reused.
template <typename Index>
class IdTable {
 public:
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

  // The id's index, which is new if the id is. An empty id takes an index that nothing finds.
  Index Intern(std::string_view id) {
    if (const auto found = Find(id)) return *found;
    const auto index = static_cast<Index>(ids_.size());
    ids_.emplace_back(id);
    if (!id.empty()) indices_.emplace(ids_.back(), index);
    return index;
  }

  void Erase(Index index) {
    std::string& id = ids_[static_cast<size_t>(index)];
    indices_.erase(id);
    id = {};
  }

  const std::string& Id(Index index) const { return ids_[static_cast<size_t>(index)]; }
  size_t size() const { return ids_.size(); }

 private:
  std::deque<std::string> ids_;
  absl::flat_hash_map<std::string_view, Index> indices_;
};

}  // namespace longtail
