#include "server/store/decisions.h"

#include <set>

#include "core/base/limits.h"
#include "core/base/status.h"
#include "proto/convert/records.h"
#include "server/store/encoding.h"

namespace longtail {

absl::StatusOr<std::optional<KeptDecision>> Decisions::Load(const std::string& key) const {
  rocksdb::PinnableSlice sealed;
  const rocksdb::Status found = database_->Get({}, database_[Database::kDecisions], key, &sealed);
  if (found.IsNotFound()) return std::nullopt;
  RETURN_IF_ERROR(ToStatus(found));
  return UnsealDecision(sealed.ToStringView());
}

std::unique_ptr<rocksdb::Iterator> Decisions::OpenIndex() const {
  rocksdb::ReadOptions options;
  options.prefix_same_as_start = true;
  return database_.Scan(Database::kDecisionIndex, options);
}

absl::Status Decisions::Walk(rocksdb::Iterator& index, const std::string& prefix, uint64_t serial,
                             const std::function<bool(const IndexEntry&)>& visit) {
  index.Seek(IndexKey(prefix, serial));
  while (index.Valid() && visit({index.key().ToStringView(), index.value().ToStringView()})) {
    index.Next();
  }
  return ToStatus(index.status());
}

absl::StatusOr<Decisions::Page> Decisions::List(std::string_view tenant, Micros from) const {
  constexpr size_t kMostScanned = 20'000;
  constexpr size_t kMostBytes = 256 << 10;
  Page page;
  size_t bytes = 0;
  const auto entry = database_.Scan(Database::kDecisions);
  entry->Seek(BigEndian(from));
  for (size_t scanned = 0; entry->Valid() && scanned < kMostScanned && bytes < kMostBytes;
       entry->Next(), ++scanned) {
    if (TenantOfDecision(entry->key().ToStringView()) != tenant) continue;
    ASSIGN_OR_RETURN(page.decisions.emplace_back(), UnsealDecision(entry->value().ToStringView()));
    bytes += entry->value().size();
  }
  RETURN_IF_ERROR(ToStatus(entry->status()));
  if (entry->Valid()) page.next = ReadTime(entry->key().ToStringView());  // Times are unique.
  return page;
}

absl::StatusOr<std::vector<KeptDecision>> Decisions::ListOf(
    std::string_view tenant, std::span<const std::string> keys) const {
  std::set<std::string> latest;
  const auto add = [&](const IndexEntry& entry) {
    const std::string key = entry.DecisionKey(tenant);
    latest.insert(key);
    if (latest.size() > limits::kBatch) latest.erase(latest.begin());
    return latest.contains(key);
  };
  const auto index = OpenIndex();
  for (const std::string& key : keys) {
    RETURN_IF_ERROR(Walk(*index, VisitorPrefix(tenant, key), UINT64_MAX, add));
  }
  std::vector<KeptDecision> decisions;
  for (const std::string& key : latest) {
    ASSIGN_OR_RETURN(auto kept, Load(key));
    if (kept) decisions.push_back(*std::move(kept));
  }
  return decisions;
}

absl::StatusOr<std::optional<Micros>> Decisions::DueHorizon(Micros now, uint64_t most_bytes) const {
  ASSIGN_OR_RETURN(const std::optional<Micros> oldest, OldestTime());
  if (!oldest) return std::nullopt;
  Micros horizon = now - limits::kAttributionWindow;
  uint64_t bytes = 0;
  database_->GetIntProperty(database_[Database::kDecisions],
                            rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  // The other half is for their index, and for compaction.
  if (const double kept = 0.5 * static_cast<double>(most_bytes) / static_cast<double>(bytes + 1);
      kept < 1) {
    horizon = std::max(horizon,
                       now - static_cast<Micros>(0.9 * kept * static_cast<double>(now - *oldest)));
  }
  return *oldest < horizon ? std::optional(horizon) : std::nullopt;
}

absl::Status Decisions::DropBefore(Micros horizon) const {
  ASSIGN_OR_RETURN(const std::optional<Micros> oldest, OldestTime());
  if (oldest.value_or(horizon) >= horizon) return absl::OkStatus();
  return database_.DropBefore(Database::kDecisions, BigEndian(horizon));
}

absl::StatusOr<std::optional<Micros>> Decisions::OldestTime() const {
  const auto first = database_.Scan(Database::kDecisions);
  first->Seek(BigEndian(0));
  RETURN_IF_ERROR(ToStatus(first->status()));
  return first->Valid() ? std::optional(ReadTime(first->key().ToStringView())) : std::nullopt;
}

absl::StatusOr<KeptDecision> UnsealDecision(std::string_view sealed) {
  stored::KeptDecision message;
  RETURN_IF_ERROR(Within("a stored decision", Unseal(sealed, message)));
  return Unpack(message);
}

}  // namespace longtail
