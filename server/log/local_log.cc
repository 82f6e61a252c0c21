#include "server/log/local_log.h"

#include <google/protobuf/arena.h>

#include "core/base/status.h"
#include "proto/convert/records.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

absl::StatusOr<Record> ReadRecord(const rocksdb::Iterator& entry, uint64_t offset) {
  if (ReadBigEndian(entry.key().ToStringView()) != offset) {
    return absl::DataLossError("it is missing");
  }
  stored::Record message;
  RETURN_IF_ERROR(Unseal(entry.value().ToStringView(), message));
  return Unpack(message);
}

}  // namespace

absl::StatusOr<uint64_t> LocalLog::Append(uint64_t offset, std::span<const Record> records,
                                          bool sync) {
  google::protobuf::Arena arena;
  rocksdb::WriteBatch batch;
  for (const Record& record : records) {
    auto& message = *google::protobuf::Arena::CreateMessage<stored::Record>(&arena);
    Pack(record, message);
    batch.Put(database_[Database::kLog], BigEndian(offset++), Seal(message));
  }
  RETURN_IF_ERROR(database_.Write(
      batch, sync ? Database::Durability::kMachine : Database::Durability::kProcess));
  return batch.GetDataSize();
}

absl::Status LocalLog::Read(uint64_t offset, const std::function<absl::Status(Record)>& visit) {
  const auto entry = database_.Scan(Database::kLog);
  for (entry->Seek(BigEndian(offset)); entry->Valid(); entry->Next(), ++offset) {
    absl::StatusOr<Record> record = ReadRecord(*entry, offset);
    const absl::Status status = record.ok() ? visit(*std::move(record)) : record.status();
    if (!status.ok()) return Within(absl::StrCat("log record ", offset), status);
  }
  return ToStatus(entry->status());
}

absl::Status LocalLog::Truncate(uint64_t offset) {
  return database_.DropBefore(Database::kLog, BigEndian(offset));
}

}  // namespace longtail
