#include "server/store/backup.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <cstdio>

#include "longtail/storage/v1/snapshot.pb.h"
#include "proto/convert/records.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

absl::Status StoreEntries(const Database& database, const v1::BackupResponse& piece) {
  if (piece.last()) return database.Flush();
  stored::Entries entries;
  RETURN_IF_ERROR(Unseal(piece.data(), entries));
  if (entries.table() >= Database::kTables || entries.keys_size() != entries.values_size()) {
    return absl::FailedPreconditionError("it holds a table that a newer release wrote");
  }
  rocksdb::WriteBatch batch;
  for (int i = 0; i < entries.keys_size(); ++i) {
    batch.Put(database[static_cast<Database::Table>(entries.table())], entries.keys(i),
              entries.values(i));
  }
  return database.Write(batch, Database::Durability::kNone);
}

}  // namespace

absl::Status FrozenDatabase::Send(const BackupSink& sink) const {
  constexpr size_t kPieceBytes = 1 << 20;
  rocksdb::ReadOptions options;
  options.snapshot = moment_;
  options.total_order_seek = true;
  options.fill_cache = false;
  v1::BackupResponse piece;
  for (uint32_t table = 0; table < Database::kTables; ++table) {
    const auto entry = database_.Scan(static_cast<Database::Table>(table), options);
    for (entry->SeekToFirst(); entry->Valid();) {
      stored::Entries entries;
      entries.set_table(table);
      for (size_t bytes = 0; entry->Valid() && bytes < kPieceBytes; entry->Next()) {
        entries.add_keys(entry->key().ToString());
        entries.add_values(entry->value().ToString());
        bytes += entry->key().size() + entry->value().size();
      }
      Chain(Seal(entries), piece);
      RETURN_IF_ERROR(sink(piece));
    }
    RETURN_IF_ERROR(ToStatus(entry->status()));
  }
  Chain("", piece);
  return sink(piece);
}

IncomingDatabase::~IncomingDatabase() {
  std::error_code ignored;
  std::filesystem::remove_all(path(), ignored);
}

absl::StatusOr<LogPosition> IncomingDatabase::Receive(
    const std::function<absl::Status(const BackupSink&)>& source) {
  std::error_code error;
  std::filesystem::remove_all(path(), error);
  if (error) return absl::FailedPreconditionError(error.message());
  ASSIGN_OR_RETURN(const auto database, Database::Open(path()));
  RETURN_IF_ERROR(
      source([&](const v1::BackupResponse& piece) { return StoreEntries(*database, piece); }));
  return SnapshotPosition(*database);
}

absl::Status IncomingDatabase::Adopt() {
  const std::filesystem::path own = Database::PathIn(options_.directory);
  std::error_code ignored;
  // One step either way, so that a crash leaves the old database or the new.
  if (renameat2(AT_FDCWD, path().c_str(), AT_FDCWD, own.c_str(),
                std::filesystem::exists(own, ignored) ? RENAME_EXCHANGE : 0) != 0) {
    return absl::ErrnoToStatus(errno, "cannot replace " + own.string());
  }
  return SyncDirectory(options_.directory);
}

absl::StatusOr<bool> RestoreIfAsked(const State::Options& options) {
  const std::filesystem::path file = std::filesystem::path(options.directory) / kRestoreFile;
  std::error_code error;
  if (!std::filesystem::exists(file, error)) return false;
  spdlog::info("restoring {}", file.string());
  IncomingDatabase incoming(options);
  RETURN_IF_ERROR(
      incoming.Receive([&](const BackupSink& sink) { return ReadBackupFile(file, sink); })
          .status());
  RETURN_IF_ERROR(incoming.Adopt());
  // Were it to stay, the next start would undo all that is written from now on.
  if (!std::filesystem::remove(file, error)) return absl::FailedPreconditionError(error.message());
  RETURN_IF_ERROR(SyncDirectory(options.directory));
  return true;
}

}  // namespace longtail
