#include "server/store/backup.h"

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

std::filesystem::path AdoptedPath(const State::Options& options) {
  return options.directory + "/adopted";
}

absl::Status Rename(const std::filesystem::path& from, const std::filesystem::path& to,
                    const State::Options& options) {
  if (rename(from.c_str(), to.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot rename " + from.string());
  }
  return SyncDirectory(options.directory);
}

absl::Status FinishAdoption(const State::Options& options) {
  const std::filesystem::path own = Database::PathIn(options.directory);
  std::error_code error;
  if (!std::filesystem::exists(AdoptedPath(options), error)) return absl::OkStatus();
  std::filesystem::remove_all(own, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot remove " + own.string());
  return Rename(AdoptedPath(options), own, options);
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

// Network file systems cannot swap two names in one step. So the new database first takes a name
// that says it is whole, and from then on any start finishes the change.
absl::Status IncomingDatabase::Adopt() {
  RETURN_IF_ERROR(Rename(path(), AdoptedPath(options_), options_));
  return FinishAdoption(options_);
}

absl::StatusOr<bool> RestoreIfAsked(const State::Options& options) {
  RETURN_IF_ERROR(FinishAdoption(options));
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
