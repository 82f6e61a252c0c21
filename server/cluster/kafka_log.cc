#include "server/cluster/kafka_log.h"

#include <spdlog/spdlog.h>

#include "core/base/unique.h"
#include "proto/convert/records.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 8s;  // Under the clients' usual deadline.
constexpr auto kTurn = 2ms;     // Of folding, before what is queued here gets sent.

absl::Status Unconfirmed() {
  return absl::UnavailableError("Kafka has not confirmed the write, which may yet happen");
}

}  // namespace

absl::StatusOr<std::unique_ptr<KafkaLog>> KafkaLog::Open(State& state,
                                                         std::unique_ptr<Cluster> cluster) {
  auto log = std::make_unique<KafkaLog>(state, std::move(cluster));
  RETURN_IF_ERROR(log->OpenProducer());
  ASSIGN_OR_RETURN(log->consumer_, log->access_.Open(RD_KAFKA_CONSUMER));
  return log;
}

KafkaLog::KafkaLog(State& state, std::unique_ptr<Cluster> cluster)
    : state_(state),
      access_(cluster->access()),
      topic_(cluster->topic()),
      message_bytes_(cluster->message_bytes()),
      sender_(BigEndian(FreshBits())),
      watch_(std::move(cluster), state.position()) {}

absl::Status KafkaLog::OpenProducer() {
  // Only failures are reported: a success shows when the message is read back.
  const auto report = [](rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* own) {
    static_cast<KafkaLog*>(own)->Answer(ReadBigEndian(kafka::KeyOf(*message).substr(8)),
                                        kafka::ToStatus(message->err));
  };
  // A broker's limit is on a whole batch.
  const kafka::Properties fixed = {{"message.max.bytes", absl::StrCat(message_bytes_)}};
  ASSIGN_OR_RETURN(producer_, access_.Open(RD_KAFKA_PRODUCER, fixed, [&](rd_kafka_conf_t* conf) {
    rd_kafka_conf_set_opaque(conf, this);
    rd_kafka_conf_set_dr_msg_cb(conf, report);
  }));
  // So that the first write does not wait to learn who leads the partition.
  rd_kafka_topic_destroy(rd_kafka_topic_new(producer_.get(), topic_.c_str(), nullptr));
  return absl::OkStatus();
}

absl::Status KafkaLog::CatchUp() {
  // Each round folds what came during the one before, until a round is short.
  for (Clock::time_point start; Clock::now() - start > 500ms;) {
    start = Clock::now();
    absl::StatusOr<kafka::Span> span;
    while (!span.ok() || state_.position().topic_offset < span->end) {
      if (!span.ok()) span = kafka::SpanOf(producer_.get(), topic_);
      if (!Advance()) std::this_thread::sleep_for(5ms);
      RETURN_IF_ERROR(health().fatal);
    }
  }
  return absl::OkStatus();
}

void KafkaLog::Submit(std::vector<Submission> group, std::vector<std::function<void()>> syncs) {
  if (group.empty() && syncs.empty()) return;
  const absl::Status writable = health().writable;
  google::protobuf::Arena arena;
  const bool foreign = watch_.verdict().fit == Fit::kForeign;
  for (auto& [record, done] : group) {
    // Decisions wait in the producer's queue for brokers that are down, but join no other topic.
    if (!done && foreign) {
      ++health_.Write()->lost_decisions;
      continue;
    }
    if (done && !writable.ok()) {
      done(writable);
      continue;
    }
    auto& message = *google::protobuf::Arena::CreateMessage<stored::Message>(&arena);
    Pack(record, *message.mutable_record());
    Send(message, std::move(done));
  }
  if (syncs.empty()) return;
  const auto finish = [syncs = std::move(syncs)](const absl::StatusOr<Outcome>& /*outcome*/) {
    for (const auto& sync : syncs) sync();
  };
  stored::Message mark;
  writable.ok() ? Send(mark, finish) : finish(writable);
}

void KafkaLog::Retire(Micros horizon) {
  stored::Message message;
  message.set_horizon(horizon);
  if (health().writable.ok()) Send(message, [](const absl::StatusOr<Outcome>& /*outcome*/) {});
}

void KafkaLog::Send(stored::Message& message, Submission::Done done) {
  message.set_lineage(state_.position().lineage);
  ++sent_;
  if (done) waiters_.emplace(sent_, Waiter{Clock::now() + kPatience, std::move(done)});
  const auto produce = [&](const stored::Message& part) {
    const rd_kafka_resp_err_t error =
        kafka::Produce(producer_.get(), topic_, sender_ + BigEndian(sent_), Seal(part));
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) Answer(sent_, kafka::ToStatus(error));
    return error == RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  const size_t piece_bytes = message_bytes_ / 2;
  std::ignore = message.ByteSizeLong() <= piece_bytes
                    ? produce(message)
                    : std::ranges::all_of(CutToPieces(message, piece_bytes), produce);
}

void KafkaLog::Answer(uint64_t number, absl::StatusOr<Outcome> outcome) {
  if (const auto waiter = waiters_.extract(number)) return waiter.mapped().done(std::move(outcome));
  if (!outcome.ok()) ++health_.Write()->lost_decisions;
}

void KafkaLog::FailOverdue(Clock::time_point now, const absl::Status& why) {
  while (!waiters_.empty() && waiters_.begin()->second.deadline <= now) {
    Answer(waiters_.begin()->first, why);
  }
}

bool KafkaLog::Advance() {
  rd_kafka_poll(producer_.get(), 0);
  // An idempotent producer that has lost track of its order is of no further use.
  if (rd_kafka_fatal_error(producer_.get(), nullptr, 0) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    health_.Write()->fatal.Update(OpenProducer());
  }
  const Watch::Verdict verdict = watch_.verdict();
  NoteProgress(verdict);
  if (verdict.fit == Fit::kExpired) health_.Write()->fatal.Update(verdict.status);
  absl::Status settled = state_.Settle();
  if (!settled.ok() && state_.Mend().ok()) settled = absl::OkStatus();
  health_.Write()->writable = settled;
  if (const absl::Status writable = health().writable; !writable.ok()) {
    reader_.reset();
    FailOverdue(Clock::time_point::max(), writable);
    return false;
  }
  const bool more = FoldSome();
  state_.Settle().IgnoreError();  // The next turn tries again, and reports it.
  watch_.Follow(state_.position());
  topic_offset_ = state_.position().topic_offset;
  FailOverdue(Clock::now(), Unconfirmed());
  return more;
}

void KafkaLog::NoteProgress(const Watch::Verdict& verdict) {
  const Micros now = Uptime();
  if (rd_kafka_outq_len(producer_.get()) == 0) sent_at_ = now;
  if (verdict.end <= state_.position().topic_offset) read_at_ = now;
  // A new reader asks afresh who leads the partition.
  if (now - std::max<Micros>(read_at_, reader_opened_) > Health::kStuck / 2) reader_.reset();
}

bool KafkaLog::FoldSome() {
  if (!reader_) {
    reader_opened_ = Uptime();
    reader_.emplace(consumer_.get(), topic_, static_cast<int64_t>(state_.position().topic_offset));
    if (wake_) reader_->OnArrival(&wake_);
  }
  rd_kafka_poll(consumer_.get(), 0);
  for (const Clock::time_point end = Clock::now() + kTurn; Clock::now() < end;) {
    const kafka::Message message = reader_->Next(0);
    if (!message) return false;
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      watch_.Doubt(absl::UnavailableError(
          absl::StrCat("the topic ", topic_, " cannot be read: ", rd_kafka_err2str(message->err))));
      reader_.reset();
      return false;
    }
    if (const absl::Status status = FoldMessage(*message); !status.ok()) {
      health_.Write()->fatal.Update(
          Within(absl::StrCat("message ", message->offset, " of the topic ", topic_), status));
      return false;
    }
  }
  return true;
}

absl::Status KafkaLog::FoldMessage(const rd_kafka_message_t& raw) {
  LogPosition& position = state_.position();
  if (static_cast<uint64_t>(raw.offset) != position.topic_offset) {
    return absl::DataLossError(absl::StrCat("message ", position.topic_offset, " is missing"));
  }
  google::protobuf::Arena arena;
  auto& message = *google::protobuf::Arena::CreateMessage<stored::Message>(&arena);
  RETURN_IF_ERROR(Unseal(kafka::ValueOf(raw), message));
  if ((message.lineage() != 0 && message.lineage() != position.lineage) ||
      (message.has_seed() && raw.offset == 0)) {
    return absl::FailedPreconditionError(
        "it follows data that this replica lacks; a new start will ask the other replicas for "
        "that");
  }
  absl::StatusOr<Outcome> outcome = Outcome{};
  if (message.has_horizon()) state_.SetHorizon(message.horizon());
  const std::string_view key = kafka::KeyOf(raw);
  bool whole = true;
  if (message.has_piece()) {
    const auto bytes = state_.pieces().Add(
        key, message.piece(),
        std::max(position.time, kafka::BrokerTime(raw).value_or(0) + position.ahead));
    whole = bytes.has_value();
    if (whole && !message.mutable_record()->ParseFromString(*bytes)) {
      return absl::DataLossError("its pieces make no record");
    }
  }
  if (whole && message.has_record()) {
    outcome = FoldRecord(message.record(), kafka::BrokerTime(raw));
    if (!outcome.ok() && !absl::IsInvalidArgument(outcome.status())) return outcome.status();
  }
  state_.Logged(raw.len);
  ++position.topic_offset;
  position.topic_hash = HashOf(raw);
  if (position.lineage == 0) position.lineage = position.topic_hash;
  read_at_ = Uptime();
  if (key.starts_with(sender_)) {
    sent_at_ = read_at_.load();
    if (whole) Answer(ReadBigEndian(key.substr(sender_.size())), std::move(outcome));
  }
  return absl::OkStatus();
}

// The sender's time is the finer, and the broker's, at which it was `taken`, is the one to trust.
absl::StatusOr<Outcome> KafkaLog::FoldRecord(const stored::Record& stored,
                                             std::optional<Micros> taken) {
  ASSIGN_OR_RETURN(Record record, Unpack(stored));
  const Micros made = record.time;
  if (taken && std::abs(made - *taken) > kClockTolerance) record.time = *taken;
  record.made = std::min(made, record.time);
  state_.position().Stamp(record, taken.has_value());
  return state_.Apply(std::move(record));
}

void KafkaLog::OnArrival(const std::function<void()>& wake) {
  wake_ = wake;
  if (reader_) reader_->OnArrival(&wake_);
}

void KafkaLog::Close() {
  const bool writable = health().writable.ok();
  if (rd_kafka_flush(producer_.get(), writable ? kafka::kTimeoutMs : 0) != 0) {
    spdlog::warn("{} records had not reached Kafka", rd_kafka_outq_len(producer_.get()));
  }
  FailOverdue(Clock::time_point::max(), Unconfirmed());
  reader_.reset();
}

Log::Health KafkaLog::health() const {
  Health health = *health_.Read();
  const Watch::Verdict verdict = watch_.verdict();
  health.writable.Update(verdict.status);
  if (!health.fatal.ok()) health.writable = absl::UnavailableError(health.fatal.message());
  health.lag = verdict.end - std::min<uint64_t>(verdict.end, topic_offset_);
  health.unread = health.lag > 0 ? Uptime() - read_at_ : 0;
  health.unsent = Uptime() - sent_at_;
  return health;
}

}  // namespace longtail
