#include "server/log/local_log.h"

#include <google/protobuf/arena.h>
#include <spdlog/spdlog.h>

#include "core/base/status.h"
#include "proto/convert/records.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

absl::Status FoldEntry(const rocksdb::Iterator& entry, State& state) {
  if (ReadBigEndian(entry.key().ToStringView()) != state.position().offset) {
    return absl::DataLossError("it is missing");
  }
  stored::Record message;
  RETURN_IF_ERROR(Unseal(entry.value().ToStringView(), message));
  ASSIGN_OR_RETURN(Record record, Unpack(message));
  state.Apply(std::move(record)).IgnoreError();
  state.Logged(entry.value().size());
  return state.Settle();
}

}  // namespace

absl::Status LocalLog::Replay() {
  const uint64_t start = state_.position().offset;
  const auto entry = state_.database().Scan(Database::kLog);
  for (entry->Seek(BigEndian(start)); entry->Valid(); entry->Next()) {
    const uint64_t offset = state_.position().offset;
    if (const absl::Status status = FoldEntry(*entry, state_); !status.ok()) {
      return Within(absl::StrCat("log record ", offset), status);
    }
  }
  if (const uint64_t folded = state_.position().offset - start; folded > 0) {
    spdlog::info("folded {} records that followed the snapshot", folded);
  }
  RETURN_IF_ERROR(ToStatus(entry->status()));
  const uint64_t acknowledged = receipt_.Read();
  if (state_.position().offset >= acknowledged) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("the log ends at record ", state_.position().offset, ", but ", acknowledged,
                   " had been acknowledged. To go on without the rest, delete ", receipt_.path()));
}

bool LocalLog::Advance() {
  if (!health().writable.ok() && state_.Mend().ok()) {
    spdlog::info("writes are accepted again");
    health_.Write()->writable = absl::OkStatus();
  }
  return false;
}

void LocalLog::Submit(std::vector<Submission> group, std::vector<std::function<void()>> syncs) {
  if (!group.empty()) {
    const absl::Status appended = Append(group);
    uint64_t lost = 0;
    for (auto& [record, done] : group) {
      absl::StatusOr<Outcome> outcome = appended.ok() ? state_.Apply(std::move(record)) : appended;
      if (done) {
        done(std::move(outcome));
      } else if (!outcome.ok()) {
        ++lost;
      }
    }
    const absl::Status settled = state_.Settle();
    const auto health = health_.Write();
    const absl::Status writable = appended.ok() ? settled : appended;
    if (health->writable.ok() && !writable.ok()) {
      spdlog::error("writes are refused: {}", std::string(writable.message()));
    }
    health->writable = writable;
    health->lost_decisions += lost;
  }
  for (const auto& sync : syncs) sync();
}

absl::Status LocalLog::Append(std::vector<Submission>& group) {
  RETURN_IF_ERROR(state_.Settle());
  const Database& database = state_.database();
  LogPosition next = state_.position();
  google::protobuf::Arena arena;
  rocksdb::WriteBatch batch;
  auto durability = Database::Durability::kProcess;
  for (auto& [record, done] : group) {
    next.Stamp(record);
    auto& message = *google::protobuf::Arena::CreateMessage<stored::Record>(&arena);
    Pack(record, message);
    batch.Put(database[Database::kLog], BigEndian(next.offset), Seal(message));
    next.Pass(record);
    if (done) durability = Database::Durability::kMachine;
  }
  RETURN_IF_ERROR(database.Write(batch, durability));
  if (durability == Database::Durability::kMachine) receipt_.Write(next.offset);
  state_.Logged(batch.GetDataSize());
  return absl::OkStatus();
}

}  // namespace longtail
