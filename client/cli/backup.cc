#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "core/base/status.h"

namespace longtail {
namespace {

absl::Status CopyBackup(const Common& common, const std::string& path, const std::string& remark,
                        const std::function<absl::Status(const BackupSink&)>& source) {
  Progress progress("copying");
  uint64_t copied = 0;
  ASSIGN_OR_RETURN(const uint64_t bytes, WriteBackupFile(path, [&](const BackupSink& sink) {
                     return source([&](const v1::BackupResponse& piece) {
                       progress.Update(0,
                                       absl::StrCat((copied += piece.data().size()) >> 20, " MB"));
                       return sink(piece);
                     });
                   }));
  progress.Clear();
  std::cout << (common.json ? Dump({{"file", path}, {"bytes", bytes}})
                            : absl::StrCat("wrote ", bytes, " bytes to ", path, remark, "\n"));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunBackup(const Common& common, const BackupFlags& flags) {
  return CopyBackup(common, flags.path, "",
                    [&](const BackupSink& sink) { return Connect(common).Backup(sink); });
}

absl::Status RunRestore(const Common& common, const BackupFlags& flags) {
  namespace fs = std::filesystem;
  if (fs::create_directories(flags.data_dir)) fs::permissions(flags.data_dir, fs::perms::owner_all);
  if (fs::exists(fs::path(flags.data_dir) / "store")) {
    return absl::FailedPreconditionError(
        flags.data_dir + " already holds a server's data; restore into a new directory");
  }
  return CopyBackup(common, fs::path(flags.data_dir) / kRestoreFile,
                    "; longtail-server loads it when it starts with that --data-dir",
                    [&](const BackupSink& sink) { return ReadBackupFile(flags.path, sink); });
}

}  // namespace longtail
