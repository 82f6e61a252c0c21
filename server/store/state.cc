#include "server/store/state.h"

#include <spdlog/spdlog.h>

#include "core/engine/fold.h"
#include "server/store/encoding.h"

namespace longtail {

absl::StatusOr<std::unique_ptr<State>> State::Open(const Options& options) {
  ASSIGN_OR_RETURN(auto database, Database::Open(Database::PathIn(options.directory)));
  auto state = std::make_unique<State>(std::move(database), options);
  ASSIGN_OR_RETURN(state->position_,
                   LoadSnapshot(*state->database_, state->tenants_, state->pieces_));
  RETURN_IF_ERROR(state->Prune());  // The last may have been cut short.
  return state;
}

State::State(std::unique_ptr<Database> database, Options options)
    : database_(std::move(database)),
      options_(std::move(options)),
      ledger_(*database_, position_.horizon),
      purge_(*database_, ledger_) {}

absl::Status State::Settle() {
  RETURN_IF_ERROR(broken_);
  return ledger_.Commit();
}

absl::Status State::Mend() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_mending_) return absl::UnavailableError("it is too soon to try again");
  next_mending_ = now + std::chrono::seconds(1);
  RETURN_IF_ERROR(database_->Mend());
  return Settle();
}

absl::StatusOr<Outcome> State::Apply(Record record) {
  RETURN_IF_ERROR(broken_);
  if (record.ahead != position_.ahead) {
    spdlog::warn("the clock was {} minutes ahead, and has been put right",
                 (record.ahead - position_.ahead) / kMinute);
  }
  position_.Pass(record);
  pieces_.Expire(record.time);
  absl::StatusOr<Outcome> outcome = Fold(std::move(record), tenants_, ledger_);
  if (!outcome.ok() && !absl::IsInvalidArgument(outcome.status())) {
    broken_ = Within(absl::IsDataLoss(outcome.status())
                         ? "writes are refused until the data is restored from a backup"
                         : "writes are refused until the server restarts",
                     outcome.status());
    spdlog::error("{}", broken_.ToString());
    return broken_;
  }
  return outcome;
}

absl::StatusOr<std::optional<Micros>> State::DueHorizon() const {
  ASSIGN_OR_RETURN(const auto due, decisions().DueHorizon(position_.time, options_.decision_bytes));
  return due > position_.horizon ? due : std::nullopt;
}

bool State::SnapshotIsDue() const {
  constexpr uint64_t kLeastLogBytes = 128 << 20;
  return logged_bytes_ >= std::max(kLeastLogBytes, snapshot_bytes_) ||
         ((logged_bytes_ > 0 || purge_.is_owed()) &&
          std::chrono::steady_clock::now() - snapshot_time_ > options_.snapshot_period);
}

absl::Status State::Snapshot() {
  // After a failure, the next attempt comes a period later, and not at once.
  logged_bytes_ = 1;
  snapshot_time_ = std::chrono::steady_clock::now();
  RETURN_IF_ERROR(Settle());
  RETURN_IF_ERROR(ledger_.CommitEventIds());
  RETURN_IF_ERROR(database_->Flush());
  ASSIGN_OR_RETURN(snapshot_bytes_, SaveSnapshot(*database_, tenants_, pieces_, position_));
  RETURN_IF_ERROR(database_->DropBefore(Database::kLog, BigEndian(position_.offset)));
  logged_bytes_ = 0;
  spdlog::debug("took a snapshot of {} bytes at offset {}", snapshot_bytes_, position_.offset);
  return Prune();
}

absl::Status State::Prune() {
  database_->Expire(Database::kEventIds, position_.time - EventIds::kLifetime);
  database_->Expire(Database::kDecisionIndex, position_.horizon);
  // It would wait for the files that a purge is rewriting.
  if (!purge_.IsRunning()) RETURN_IF_ERROR(decisions().DropBefore(position_.horizon));
  return purge_.Start(tenants_, position_.time);
}

}  // namespace longtail
