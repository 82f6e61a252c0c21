#include "server/runtime/state.h"

#include <spdlog/spdlog.h>

#include "core/engine/fold.h"
#include "server/log/local_log.h"
#include "server/runtime/clock.h"

namespace longtail {
namespace {

constexpr uint64_t kLeastLogBytes = 128 << 20;

}  // namespace

absl::StatusOr<std::unique_ptr<State>> State::Open(const Options& options) {
  ASSIGN_OR_RETURN(auto database, Database::Open(options.directory, options.decision_bytes));
  auto state = std::make_unique<State>(std::move(database), options);
  ASSIGN_OR_RETURN(state->position_, LoadSnapshot(*state->database_, state->tenants_));
  const uint64_t start = state->position_.offset;
  RETURN_IF_ERROR(state->log_->Read(start, [&](Record record) {
    state->Apply(std::move(record)).IgnoreError();
    return state->broken_.ok() ? state->ledger_.Commit() : state->broken_;
  }));
  // Without a snapshot now, each crash would make the next start longer.
  if (state->position_.offset > start) {
    spdlog::info("folded {} records that followed the snapshot", state->position_.offset - start);
    state->logged_bytes_ = kLeastLogBytes;
  } else {
    // A purge may have been cut short.
    RETURN_IF_ERROR(state->purge_.Start(state->tenants_, state->position_.time));
  }
  return state;
}

State::State(std::unique_ptr<Database> database, Options options)
    : database_(std::move(database)),
      options_(std::move(options)),
      log_(std::make_unique<LocalLog>(*database_)),
      ledger_(*database_),
      purge_(*database_, ledger_) {}

std::vector<absl::StatusOr<Outcome>> State::Commit(std::vector<Record> records, bool sync) {
  const absl::Status appended = Append(records, sync);
  std::vector<absl::StatusOr<Outcome>> outcomes;
  outcomes.reserve(records.size());
  for (Record& record : records) {
    outcomes.push_back(appended.ok() ? Apply(std::move(record)) : appended);
  }
  ledger_.Commit().IgnoreError();  // The next Append tries again, and reports it.
  return outcomes;
}

absl::Status State::Append(std::vector<Record>& records, bool sync) {
  RETURN_IF_ERROR(broken_);
  RETURN_IF_ERROR(ledger_.Commit());
  Micros time = position_.time;
  const Micros now = Now();
  for (Record& record : records) record.time = time = std::max(now, time + 1);
  ASSIGN_OR_RETURN(const uint64_t bytes, log_->Append(position_.offset, records, sync));
  logged_bytes_ += bytes;
  return absl::OkStatus();
}

absl::StatusOr<Outcome> State::Apply(Record record) {
  RETURN_IF_ERROR(broken_);
  position_ = {position_.offset + 1, record.time};
  absl::StatusOr<Outcome> outcome = Fold(std::move(record), tenants_, ledger_);
  if (!outcome.ok() && !absl::IsInvalidArgument(outcome.status())) {
    broken_ = Within("writes are refused until the server restarts", outcome.status());
    spdlog::error("{}", broken_.ToString());
  }
  return outcome;
}

bool State::SnapshotIsDue() const {
  return logged_bytes_ >= std::max(kLeastLogBytes, snapshot_bytes_) ||
         ((logged_bytes_ > 0 || purge_.is_owed()) &&
          std::chrono::steady_clock::now() - snapshot_time_ > options_.snapshot_period);
}

absl::Status State::Snapshot() {
  // After a failure, the next attempt comes a period later, and not at once.
  logged_bytes_ = 1;
  snapshot_time_ = std::chrono::steady_clock::now();
  RETURN_IF_ERROR(broken_);
  RETURN_IF_ERROR(ledger_.Commit());
  RETURN_IF_ERROR(database_->Flush());
  ASSIGN_OR_RETURN(snapshot_bytes_, SaveSnapshot(*database_, tenants_, position_));
  RETURN_IF_ERROR(log_->Truncate(position_.offset));
  logged_bytes_ = 0;
  spdlog::debug("took a snapshot of {} bytes at offset {}", snapshot_bytes_, position_.offset);
  RETURN_IF_ERROR(ledger_.Expire(position_.time, options_.decision_bytes));
  return purge_.Start(tenants_, position_.time);
}

}  // namespace longtail
