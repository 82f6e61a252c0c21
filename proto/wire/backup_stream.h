#pragma once

#include <functional>
#include <string>

#include "longtail/v1/admin.pb.h"
#include "proto/wire/dial.h"

// A backup as a chain of checksummed pieces, from a server or in a file.
namespace longtail {

using BackupSink = std::function<absl::Status(const v1::BackupResponse&)>;

// In a data directory, the backup that the server is to load when it next starts.
inline constexpr const char* kRestoreFile = "restore.backup";

// Makes `piece` the one that follows itself. With no data, that is the last.
void Chain(std::string data, v1::BackupResponse& piece);

// Each gives the sink every piece in order, and fails with DATA_LOSS unless they make a whole.
absl::Status FetchBackup(const std::string& address, const Credentials& credentials,
                         const BackupSink& sink);
absl::Status ReadBackupFile(const std::string& path, const BackupSink& sink);

// Writes what `source` gives its sink to a private file, which appears only once it is whole and on
// disk. Returns its size.
absl::StatusOr<uint64_t> WriteBackupFile(
    const std::string& path, const std::function<absl::Status(const BackupSink&)>& source);

// Puts a directory's entries on disk.
absl::Status SyncDirectory(const std::string& path);

}  // namespace longtail
