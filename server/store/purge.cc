#include "server/store/purge.h"

#include "server/store/encoding.h"

namespace longtail {

bool Purge::IsRunning() const {
  return rewriting_.valid() &&
         rewriting_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

absl::Status Purge::Start(const Tenants& tenants, Micros now) {
  owed_ = true;
  if (IsRunning()) return absl::OkStatus();
  if (rewriting_.valid()) RETURN_IF_ERROR(rewriting_.get());
  std::string purged;
  const rocksdb::Status found = database_->Get({}, database_[Database::kMeta], "purged", &purged);
  if (!found.IsNotFound()) RETURN_IF_ERROR(ToStatus(found));
  const Micros since = ReadTime(purged);
  bool any = false;
  for (const auto& [name, tenant] : tenants.List()) {
    const auto users = tenant->users.Read();
    for (const auto& [digest, tombstone] : users->tombstones()) {
      if (tombstone.time <= since) continue;
      RETURN_IF_ERROR(ledger_.Erase(name, digest, tombstone.time));
      any = true;
    }
  }
  RETURN_IF_ERROR(ledger_.Commit());
  owed_ = false;
  if (!any) return absl::OkStatus();
  rewriting_ = std::async(std::launch::async, [&database = database_, now] {
    RETURN_IF_ERROR(database.Compact(Database::kDecisions, nullptr));
    rocksdb::WriteBatch batch;
    batch.Put(database[Database::kMeta], "purged", BigEndian(now));
    return database.Write(batch, Database::Durability::kProcess);
  });
  return absl::OkStatus();
}

}  // namespace longtail
