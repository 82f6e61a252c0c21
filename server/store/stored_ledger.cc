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

uint64_t OrderOf(const std::array<char, 16>& key) {
  return ReadBigEndian({key.data(), key.size()});
}

Micros TimeOf(std::string_view bytes) { return static_cast<Micros>(ReadBigEndian(bytes)); }

std::string DecisionKey(std::string_view tenant, Micros time, uint64_t serial) {
  return absl::StrCat(BigEndian(time), BigEndian(serial), Absl(tenant));
}

// The key of the decision that an entry of the index leads to.
std::string DecisionKey(std::string_view tenant, std::string_view key, std::string_view value) {
  return DecisionKey(tenant, TimeOf(value), ~ReadBigEndian(key.substr(Database::kIndexPrefix)));
}

// Shows what a batch would put, in order.
class PutVisitor : public rocksdb::WriteBatch::Handler {
 public:
  using Visit = std::function<void(std::string_view key, std::string_view value)>;

  PutVisitor(uint32_t table, Visit visit) : table_(table), visit_(std::move(visit)) {}

  rocksdb::Status PutCF(uint32_t table, const rocksdb::Slice& key,
                        const rocksdb::Slice& value) override {
    if (table == table_) visit_(key.ToStringView(), value.ToStringView());
    return {};
  }

  rocksdb::Status DeleteCF(uint32_t /*table*/, const rocksdb::Slice& /*key*/) override {
    return {};
  }

 private:
  uint32_t table_;
  Visit visit_;
};

absl::StatusOr<KeptDecision> ReadDecision(std::string_view sealed) {
  stored::KeptDecision message;
  RETURN_IF_ERROR(Within("a stored decision", Unseal(sealed, message)));
  return Unpack(message);
}

}  // namespace

absl::StatusOr<std::vector<bool>> StoredLedger::SeenEvents(const LogPoint& at,
                                                           std::span<const std::string_view> ids) {
  std::vector<bool> seen(ids.size());
  const auto judge = [&](size_t i, Micros time, uint64_t serial) {
    seen[i] = serial < at.serial && time >= at.since && time <= at.time &&
              at.time - time < Database::kEventIdLifetime;
  };
  const uint64_t seed = StableHash(at.tenant);
  std::vector<Bytes> keys(ids.size());
  std::vector<std::pair<uint64_t, size_t>> places;  // The start of a key, and its id's place.
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].empty()) continue;
    keys[i] = StableHash128(ids[i], seed);
    if (const auto waiting = event_ids_.find(keys[i]); waiting != event_ids_.end()) {
      judge(i, waiting->second.first, waiting->second.second);
    } else {
      places.emplace_back(OrderOf(keys[i]), i);
    }
  }
  // RocksDB would sort them too, but several times more slowly.
  std::ranges::sort(places, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first
                              : std::memcmp(&keys[a.second], &keys[b.second], sizeof(Bytes)) < 0;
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
    judge(places[k].second, TimeOf(value), ReadBigEndian(value.substr(kTimeBytes)));
  }
  return seen;
}

void StoredLedger::RememberEvent(const LogPoint& at, std::string_view id) {
  event_ids_[StableHash128(id, StableHash(at.tenant))] = {at.time, at.serial};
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
  const auto fits = [&](std::string_view value) {
    return TimeOf(value) >= std::max(at.since, horizon_) && TimeOf(value) <= at.time &&
           matches(value);
  };
  const auto for_each_waiting = [&](Database::Table table, PutVisitor::Visit visit) {
    PutVisitor visitor(database_[table]->GetID(), std::move(visit));
    decisions_.Iterate(&visitor).PermitUncheckedError();
  };
  // A record must fold whole even if the disk has just filled, so what waits is searched too.
  const bool any_waiting = !CommitDecisions().ok();
  std::string found;
  if (any_waiting) {
    for_each_waiting(Database::kDecisionIndex, [&](std::string_view key, std::string_view value) {
      if (key.starts_with(prefix) && fits(value)) found = DecisionKey(at.tenant, key, value);
    });
  }
  size_t searched = 0;
  if (found.empty()) {
    if (!index_) index_ = OpenIndex();
    RETURN_IF_ERROR(Walk(*index_, at.tenant, prefix, at.serial - 1,
                         [&](const rocksdb::Iterator& entry, std::string key) {
                           if (fits(entry.value().ToStringView())) found = std::move(key);
                           return found.empty() && ++searched < kSearchedDecisions;
                         }));
  }
  if (found.empty()) return std::nullopt;
  std::string_view sealed;
  for_each_waiting(Database::kDecisions, [&](std::string_view key, std::string_view value) {
    if (key == found) sealed = value;
  });
  if (sealed.empty()) return Load(found);
  return ReadDecision(sealed);
}

std::unique_ptr<rocksdb::Iterator> StoredLedger::OpenIndex() const {
  rocksdb::ReadOptions options;
  options.prefix_same_as_start = true;
  return database_.Scan(Database::kDecisionIndex, options);
}

absl::Status StoredLedger::Walk(rocksdb::Iterator& index, std::string_view tenant,
                                const std::string& prefix, uint64_t serial, const Visit& visit) {
  for (index.Seek(prefix + BigEndian(~serial)); index.Valid(); index.Next()) {
    if (!visit(index,
               DecisionKey(tenant, index.key().ToStringView(), index.value().ToStringView())))
      break;
  }
  return ToStatus(index.status());
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::Load(const std::string& key) const {
  rocksdb::PinnableSlice sealed;
  const rocksdb::Status found = database_->Get({}, database_[Database::kDecisions], key, &sealed);
  if (found.IsNotFound()) return std::nullopt;
  RETURN_IF_ERROR(ToStatus(found));
  return ReadDecision(sealed.ToStringView());
}

absl::Status StoredLedger::CommitDecisions() {
  if (decisions_.Count() == 0) return absl::OkStatus();
  RETURN_IF_ERROR(database_.Write(decisions_, Database::Durability::kNone));
  decisions_.Clear();
  index_.reset();
  return absl::OkStatus();
}

absl::Status StoredLedger::CommitEventIds() {
  std::vector<std::pair<uint64_t, const decltype(event_ids_)::value_type*>> sorted;
  sorted.reserve(event_ids_.size());
  for (const auto& entry : event_ids_) sorted.emplace_back(OrderOf(entry.first), &entry);
  std::ranges::sort(sorted);
  rocksdb::WriteBatch batch;
  for (const auto& [order, entry] : sorted) {
    const auto& [key, value] = *entry;
    const std::string time = BigEndian(value.first);
    const std::string serial = BigEndian(value.second);
    const rocksdb::Slice whole_key(key.data(), key.size());
    const std::array<rocksdb::Slice, 2> parts = {time, serial};
    batch.Put(database_[Database::kEventIds], {&whole_key, 1}, {parts.data(), 2});
  }
  RETURN_IF_ERROR(database_.Write(batch, Database::Durability::kNone));
  event_ids_.clear();
  return absl::OkStatus();
}

absl::Status StoredLedger::Commit() {
  constexpr size_t kManyEventIds = 50'000;
  index_.reset();  // It would keep old files on disk.
  if (event_ids_.size() >= kManyEventIds) RETURN_IF_ERROR(CommitEventIds());
  return CommitDecisions();
}

absl::Status StoredLedger::Erase(std::string_view tenant, const std::array<char, 16>& digest,
                                 Micros until) {
  return Walk(*OpenIndex(), tenant, IndexPrefix(tenant, digest), UINT64_MAX,
              [&](const rocksdb::Iterator& entry, const std::string& key) {
                if (TimeOf(entry.value().ToStringView()) <= until) {
                  decisions_.Delete(database_[Database::kDecisions], key);
                }
                return true;
              });
}

absl::StatusOr<std::optional<Micros>> StoredLedger::Oldest() const {
  const auto first = database_.Scan(Database::kDecisions);
  first->Seek(BigEndian(0));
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
    RETURN_IF_ERROR(Walk(*OpenIndex(), tenant, IndexPrefix(tenant, visitor_key), UINT64_MAX,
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
