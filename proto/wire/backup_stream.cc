#include "proto/wire/backup_stream.h"

#include <fcntl.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <grpcpp/channel.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "core/base/hash.h"
#include "core/base/status.h"
#include "longtail/v1/admin.grpc.pb.h"

namespace longtail {
namespace {

absl::Status Relay(const std::function<bool(v1::BackupResponse&)>& next, const BackupSink& sink) {
  uint64_t checksum = 0;
  for (v1::BackupResponse piece; next(piece); piece.Clear()) {
    checksum = StableHash(piece.data(), checksum);
    // Only the last piece is empty, so a flag that was flipped cannot end the backup early.
    if (piece.checksum() != checksum || piece.last() != piece.data().empty()) {
      return absl::DataLossError("it is damaged, or is not a backup");
    }
    RETURN_IF_ERROR(sink(piece));
    if (piece.last()) return absl::OkStatus();
  }
  return absl::DataLossError("it is cut short, or is not a backup");
}

}  // namespace

void Chain(std::string data, v1::BackupResponse& piece) {
  piece.set_checksum(StableHash(data, piece.checksum()));
  piece.set_data(std::move(data));
  piece.set_last(piece.data().empty());
}

absl::Status FetchBackup(const std::string& address, const Credentials& credentials,
                         const BackupSink& sink) {
  ASSIGN_OR_RETURN(const auto channel, Dial(address, credentials));
  v1::Admin::Stub stub(channel);
  grpc::ClientContext context;
  Present(credentials, context);
  const auto stream = stub.Backup(&context, {});
  bool open = true;
  absl::Status relayed =
      Relay([&](v1::BackupResponse& piece) { return open = stream->Read(&piece); }, sink);
  if (open) context.TryCancel();
  const grpc::Status ended = stream->Finish();
  if (open || ended.ok()) return relayed;
  return {static_cast<absl::StatusCode>(ended.error_code()), ended.error_message()};
}

absl::Status ReadBackupFile(const std::string& path, const BackupSink& sink) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  google::protobuf::io::IstreamInputStream input(&file);
  return Within(path, Relay(
                          [&](v1::BackupResponse& piece) {
                            return google::protobuf::util::ParseDelimitedFromZeroCopyStream(
                                &piece, &input, nullptr);
                          },
                          sink));
}

absl::StatusOr<uint64_t> WriteBackupFile(
    const std::string& path, const std::function<absl::Status(const BackupSink&)>& source) {
  const auto failure = [&] { return absl::ErrnoToStatus(errno, "cannot write " + path); };
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return Invalid(path, " is not a regular file");
  std::string draft = path + ".XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return failure();
  const absl::Cleanup discard = [&] {
    close(file);
    unlink(draft.c_str());
  };
  RETURN_IF_ERROR(source([&](const v1::BackupResponse& piece) {
    std::ostringstream framed;
    google::protobuf::util::SerializeDelimitedToOstream(piece, &framed);
    for (std::string_view rest = framed.view(); !rest.empty();) {
      const ssize_t written = write(file, rest.data(), rest.size());
      if (written < 0) return failure();
      rest.remove_prefix(written);
    }
    return absl::OkStatus();
  }));
  if (fsync(file) != 0 || rename(draft.c_str(), path.c_str()) != 0) return failure();
  RETURN_IF_ERROR(SyncDirectory(std::filesystem::absolute(path).parent_path()));
  return lseek(file, 0, SEEK_CUR);
}

absl::Status SyncDirectory(const std::string& path) {
  const int directory = open(path.c_str(), O_RDONLY | O_DIRECTORY);
  absl::Status status = directory >= 0 && fsync(directory) == 0
                            ? absl::OkStatus()
                            : absl::ErrnoToStatus(errno, "cannot sync " + path);
  close(directory);
  return status;
}

}  // namespace longtail
