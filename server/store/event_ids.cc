#include "server/store/event_ids.h"

#include <algorithm>
#include <cstring>

#include "core/base/hash.h"
#include "core/base/status.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

uint64_t OrderOf(const std::array<char, 16>& key) {
  return ReadBigEndian({key.data(), key.size()});
}

}  // namespace

absl::StatusOr<std::vector<bool>> EventIds::Seen(const LogPoint& at,
                                                 std::span<const std::string_view> ids) const {
  std::vector<bool> seen(ids.size());
  const auto counts = [&](const Sighting& earlier) {
    return earlier.serial < at.serial && earlier.time >= at.since && earlier.time <= at.time &&
           at.time - earlier.time < kLifetime;
  };
  const uint64_t seed = StableHash(at.tenant);
  std::vector<Key> keys(ids.size());
  std::vector<std::pair<uint64_t, size_t>> places;  // The start of a key, and its id's place.
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].empty()) continue;
    keys[i] = StableHash128(ids[i], seed);
    if (const auto waiting = waiting_.find(keys[i]); waiting != waiting_.end()) {
      seen[i] = counts(waiting->second);
    } else {
      places.emplace_back(OrderOf(keys[i]), i);
    }
  }
  // RocksDB would sort them too, but several times more slowly.
  std::ranges::sort(places, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first
                              : std::memcmp(&keys[a.second], &keys[b.second], sizeof(Key)) < 0;
  });
  std::vector<rocksdb::Slice> slices;
  slices.reserve(places.size());
  for (const auto& [order, i] : places) slices.emplace_back(keys[i].data(), keys[i].size());
  std::vector<rocksdb::PinnableSlice> values(slices.size());
  std::vector<rocksdb::Status> statuses(slices.size());
  database_->MultiGet({}, database_[Database::kEventIds], slices.size(), slices.data(),
                      values.data(), statuses.data(), true);
  for (size_t k = 0; k < slices.size(); ++k) {
    if (statuses[k].IsNotFound()) continue;
    RETURN_IF_ERROR(ToStatus(statuses[k]));
    const std::string_view value = values[k].ToStringView();
    seen[places[k].second] = counts({ReadTime(value), ReadBigEndian(value.substr(sizeof(Micros)))});
  }
  return seen;
}

void EventIds::Remember(const LogPoint& at, std::string_view id) {
  waiting_[StableHash128(id, StableHash(at.tenant))] = {at.time, at.serial};
}

absl::Status EventIds::Commit() {
  std::vector<std::pair<uint64_t, const decltype(waiting_)::value_type*>> sorted;
  sorted.reserve(waiting_.size());
  for (const auto& entry : waiting_) sorted.emplace_back(OrderOf(entry.first), &entry);
  std::ranges::sort(sorted);
  rocksdb::WriteBatch batch;
  for (const auto& [order, entry] : sorted) {
    const auto& [key, sighting] = *entry;
    const std::string time = BigEndian(sighting.time);
    const std::string serial = BigEndian(sighting.serial);
    const rocksdb::Slice whole_key(key.data(), key.size());
    const std::array<rocksdb::Slice, 2> parts = {time, serial};
    batch.Put(database_[Database::kEventIds], {&whole_key, 1}, {parts.data(), 2});
  }
  RETURN_IF_ERROR(database_.Write(batch, Database::Durability::kNone));
  waiting_.clear();
  return absl::OkStatus();
}

}  // namespace longtail
