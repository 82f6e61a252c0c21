#pragma once

#include <filesystem>
#include <functional>

#include "proto/wire/backup_stream.h"
#include "server/store/state.h"

// A backup is every key and value of a database, so it is in the format of docs/storage.md too.
namespace longtail {

// A database as it was at one moment, whatever is written to it later.
class FrozenDatabase {
 public:
  explicit FrozenDatabase(const Database& database)
      : database_(database), moment_(database->GetSnapshot()) {}
  ~FrozenDatabase() { database_->ReleaseSnapshot(moment_); }
  FrozenDatabase(const FrozenDatabase&) = delete;
  FrozenDatabase& operator=(const FrozenDatabase&) = delete;

  absl::Status Send(const BackupSink& sink) const;

 private:
  const Database& database_;
  const rocksdb::Snapshot* moment_;
};

// A database that is being received beside a data directory's own. Unless it is adopted, it leaves
// nothing behind.
class IncomingDatabase {
 public:
  explicit IncomingDatabase(State::Options options) : options_(std::move(options)) {}
  ~IncomingDatabase();
  IncomingDatabase(const IncomingDatabase&) = delete;
  IncomingDatabase& operator=(const IncomingDatabase&) = delete;

  // Stores what `source` gives its sink, and says where its snapshot was taken.
  absl::StatusOr<LogPosition> Receive(const std::function<absl::Status(const BackupSink&)>& source);

  // Puts it in the place of the directory's own database, which must be closed.
  absl::Status Adopt();

 private:
  std::filesystem::path path() const { return options_.directory + "/incoming"; }

  State::Options options_;
};

// Finishes an adoption that a kill cut short, and loads the backup that `longtail restore` has left
// in the data directory, if there is one.
// Returns whether there was.
absl::StatusOr<bool> RestoreIfAsked(const State::Options& options);

}  // namespace longtail
