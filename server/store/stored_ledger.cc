#include "server/store/stored_ledger.h"

#include <google/protobuf/arena.h>

#include <set>

#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/base/status.h"
#include "proto/convert/records.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

constexpr size_t kTimeBytes = 8;
constexpr size_t kMarkBytes = 4;

// Visitors' keys start with 'u' or 's', so this cannot be taken for one.
std::string IdKey(std::string_view id) { return absl::StrCat("r", Absl(id)); }

std::string Hashed(std::string_view tenant, std::string_view key) {
  const auto hash = StableHash128(key, StableHash(tenant));
  return {hash.begin(), hash.end()};
}

// A visitor's decisions can be found from the hash alone that a tombstone keeps of their key.
std::string IndexPrefix(std::string_view tenant, const std::array<char, 16>& digest) {
  return Hashed(tenant, {digest.data(), digest.size()});
}
std::string IndexPrefix(std::string_view tenant, std::string_view key) {
  return IndexPrefix(tenant, StableHash128(key));
}

// Lets a search pass over decisions that did not show an item, without reading them.
std::string Mark(std::string_view item_id) {
  return BigEndian(StableHash(item_id)).substr(0, kMarkBytes);
}

Micros TimeOf(std::string_view bytes) { return static_cast<Micros>(ReadBigEndian(bytes)); }

std::string DecisionKey(std::string_view tenant, Micros time, uint64_t serial) {
  return absl::StrCat(BigEndian(time), BigEndian(serial), Absl(tenant));
}

absl::StatusOr<KeptDecision> ReadDecision(std::string_view sealed) {
  stored::KeptDecision message;
  RETURN_IF_ERROR(Within("a stored decision", Unseal(sealed, message)));
  return Unpack(message);
}

}  // namespace

absl::StatusOr<std::vector<bool>> StoredLedger::SeenEvents(const LogPoint& at,
                                                           std::span<const std::string_view> ids) {
  RETURN_IF_ERROR(Commit(event_ids_));
  std::vector<std::string> keys;
  for (const std::string_view id : ids) {
    if (!id.empty()) keys.push_back(Hashed(at.tenant, id));
  }
  const std::vector<rocksdb::Slice> slices(keys.begin(), keys.end());
  std::vector<rocksdb::PinnableSlice> values(keys.size());
  std::vector<rocksdb::Status> statuses(keys.size());
  database_->MultiGet({}, database_[Database::kEventIds], keys.size(), slices.data(), values.data(),
                      statuses.data());
  std::vector<bool> seen(ids.size());
  for (size_t i = 0, k = 0; i < ids.size(); ++i) {
    if (ids[i].empty() || statuses[k++].IsNotFound()) continue;
    RETURN_IF_ERROR(ToStatus(statuses[k - 1]));
    const std::string_view value = values[k - 1].ToStringView();
    const Micros time = TimeOf(value);
    seen[i] = ReadBigEndian(value.substr(kTimeBytes)) < at.serial && time >= at.since &&
              time <= at.time && at.time - time < Database::kEventIdLifetime;
  }
  return seen;
}

void StoredLedger::RememberEvent(const LogPoint& at, std::string_view id) {
  event_ids_.Put(database_[Database::kEventIds], Hashed(at.tenant, id),
                 BigEndian(at.time) + BigEndian(at.serial));
}

void StoredLedger::AddDecision(std::string_view tenant, const KeptDecision& kept) {
  UpdateDecision(tenant, kept);
  std::string value = BigEndian(kept.round.time);
  const auto index = [&](const std::string& key) {
    decisions_.Put(database_[Database::kDecisionIndex],
                   IndexPrefix(tenant, key) + BigEndian(~kept.round.serial), value);
  };
  index(IdKey(kept.decision.id));
  for (const Slot& slot : kept.decision.slots) value += Mark(slot.item_id);
  for (const std::string& key :
       {kept.decision.visitor.UserKey(), kept.decision.visitor.SessionKey()}) {
    if (!key.empty()) index(key);
  }
}

void StoredLedger::UpdateDecision(std::string_view tenant, const KeptDecision& kept) {
  google::protobuf::Arena arena;
  auto& message = *google::protobuf::Arena::CreateMessage<stored::KeptDecision>(&arena);
  Pack(kept, message);
  decisions_.Put(database_[Database::kDecisions],
                 DecisionKey(tenant, kept.round.time, kept.round.serial), Seal(message));
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::FindDecision(const LogPoint& at,
                                                                       std::string_view id) {
  return Search(at, IndexPrefix(at.tenant, IdKey(id)),
                [](std::string_view /*value*/) { return true; });
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::FindShowing(const LogPoint& at,
                                                                      std::string_view visitor_key,
                                                                      std::string_view item_id,
                                                                      Micros until) {
  const std::string mark = Mark(item_id);
  return Search(at, IndexPrefix(at.tenant, visitor_key), [&](std::string_view value) {
    for (size_t i = kTimeBytes; i < value.size(); i += kMarkBytes) {
      if (value.substr(i, kMarkBytes) == mark) return TimeOf(value) <= until;
    }
    return false;
  });
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::Search(
    const LogPoint& at, const std::string& prefix,
    const std::function<bool(std::string_view)>& matches) {
  RETURN_IF_ERROR(Commit(decisions_));
  std::string found;
  size_t searched = 0;
  RETURN_IF_ERROR(
      Walk(at.tenant, prefix, at.serial - 1, [&](const rocksdb::Iterator& entry, std::string key) {
        const std::string_view value = entry.value().ToStringView();
        if (TimeOf(value) >= std::max(at.since, horizon_) && TimeOf(value) <= at.time &&
            matches(value)) {
          found = std::move(key);
        }
        return found.empty() && ++searched < kSearchedDecisions;
      }));
  return found.empty() ? std::nullopt : Load(found);
}

absl::Status StoredLedger::Walk(
    std::string_view tenant, const std::string& prefix, uint64_t serial,
    const std::function<bool(const rocksdb::Iterator&, std::string)>& visit) const {
  rocksdb::ReadOptions options;
  options.prefix_same_as_start = true;
  const auto entry = database_.Scan(Database::kDecisionIndex, options);
  for (entry->Seek(prefix + BigEndian(~serial)); entry->Valid(); entry->Next()) {
    const uint64_t own = ~ReadBigEndian(entry->key().ToStringView().substr(prefix.size()));
    if (!visit(*entry, DecisionKey(tenant, TimeOf(entry->value().ToStringView()), own))) break;
  }
  return ToStatus(entry->status());
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::Load(const std::string& key) const {
  rocksdb::PinnableSlice sealed;
  const rocksdb::Status found = database_->Get({}, database_[Database::kDecisions], key, &sealed);
  if (found.IsNotFound()) return std::nullopt;
  RETURN_IF_ERROR(ToStatus(found));
  return ReadDecision(sealed.ToStringView());
}

absl::Status StoredLedger::Commit(rocksdb::WriteBatch& batch) const {
  if (batch.Count() == 0) return absl::OkStatus();
  RETURN_IF_ERROR(database_.Write(batch, Database::Durability::kNone));
  batch.Clear();
  return absl::OkStatus();
}

absl::Status StoredLedger::Commit() {
  RETURN_IF_ERROR(Commit(event_ids_));
  return Commit(decisions_);
}

absl::Status StoredLedger::Erase(std::string_view tenant, const std::array<char, 16>& digest,
                                 Micros until) {
  return Walk(tenant, IndexPrefix(tenant, digest), UINT64_MAX,
              [&](const rocksdb::Iterator& entry, const std::string& key) {
                if (TimeOf(entry.value().ToStringView()) <= until) {
                  decisions_.Delete(database_[Database::kDecisions], key);
                }
                return true;
              });
}

absl::StatusOr<std::optional<Micros>> StoredLedger::Oldest() const {
  const auto first = database_.Scan(Database::kDecisions);
  first->SeekToFirst();
  RETURN_IF_ERROR(ToStatus(first->status()));
  return first->Valid() ? std::optional(TimeOf(first->key().ToStringView())) : std::nullopt;
}

absl::StatusOr<std::optional<Micros>> StoredLedger::DueHorizon(Micros now,
                                                               uint64_t most_bytes) const {
  ASSIGN_OR_RETURN(const std::optional<Micros> oldest, Oldest());
  if (!oldest) return std::nullopt;
  Micros horizon = now - limits::kAttributionWindow;
  uint64_t bytes = 0;
  database_->GetIntProperty(database_[Database::kDecisions],
                            rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  // The index has the other half, so that its entries outlast the decisions that they lead to.
  if (const double kept = 0.5 * static_cast<double>(most_bytes) / static_cast<double>(bytes + 1);
      kept < 1) {
    horizon = std::max(horizon,
                       now - static_cast<Micros>(0.9 * kept * static_cast<double>(now - *oldest)));
  }
  return *oldest < horizon ? std::optional(horizon) : std::nullopt;
}

absl::Status StoredLedger::DropExpired() const {
  ASSIGN_OR_RETURN(const std::optional<Micros> oldest, Oldest());
  if (oldest.value_or(horizon_) >= horizon_) return absl::OkStatus();
  return database_.DropBefore(Database::kDecisions, BigEndian(horizon_));
}

absl::StatusOr<StoredLedger::Page> StoredLedger::List(std::string_view tenant, Micros from) const {
  constexpr size_t kMostScanned = 20'000;
  constexpr size_t kMostBytes = 256 << 10;
  Page page;
  size_t bytes = 0;
  const auto entry = database_.Scan(Database::kDecisions);
  entry->Seek(BigEndian(from));
  for (size_t scanned = 0; entry->Valid() && scanned < kMostScanned && bytes < kMostBytes;
       entry->Next(), ++scanned) {
    if (entry->key().ToStringView().substr(2 * kTimeBytes) != tenant) continue;
    ASSIGN_OR_RETURN(page.decisions.emplace_back(), ReadDecision(entry->value().ToStringView()));
    bytes += entry->value().size();
  }
  RETURN_IF_ERROR(ToStatus(entry->status()));
  if (entry->Valid()) page.next = TimeOf(entry->key().ToStringView());  // Times are unique.
  return page;
}

absl::StatusOr<std::vector<KeptDecision>> StoredLedger::ListOf(
    std::string_view tenant, std::span<const std::string> keys) const {
  std::set<std::string> latest;
  for (const std::string& visitor_key : keys) {
    RETURN_IF_ERROR(Walk(tenant, IndexPrefix(tenant, visitor_key), UINT64_MAX,
                         [&](const rocksdb::Iterator& /*entry*/, const std::string& key) {
                           latest.insert(key);
                           if (latest.size() > limits::kBatch) latest.erase(latest.begin());
                           return latest.contains(key);
                         }));
  }
  std::vector<KeptDecision> decisions;
  for (const std::string& key : latest) {
    ASSIGN_OR_RETURN(auto kept, Load(key));
    if (kept) decisions.push_back(*std::move(kept));
  }
  return decisions;
}

}  // namespace longtail
