#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "server/cluster/watch.h"
#include "server/log/log.h"
#include "server/store/state.h"

namespace longtail {

// The log of a cluster. Each replica sends its records to one partition, and folds all that the
// partition holds; it answers a write when that write's own message comes round.
class KafkaLog : public Log {
 public:
  // The state's position must fit the topic.
  static absl::StatusOr<std::unique_ptr<KafkaLog>> Open(State& state,
                                                        std::unique_ptr<Cluster> cluster);

  KafkaLog(State& state, std::unique_ptr<Cluster> cluster);

  // Folds until little is left. It waits for the brokers as long as that takes.
  absl::Status CatchUp();

  void Advertise(const std::string& address) override { watch_.Advertise(address); }
  void Submit(std::vector<Submission> group, std::vector<std::function<void()>> syncs) override;
  void Retire(Micros horizon) override;
  bool Advance() override;
  void OnArrival(const std::function<void()>& wake) override;
  void Close() override;
  Health health() const override;
  Micros Now() const override { return watch_.Now(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Waiter {
    Clock::time_point deadline;
    Submission::Done done;
  };

  absl::Status OpenProducer();
  void Send(storage::v1::Message& message, Submission::Done done);
  void Answer(uint64_t number, absl::StatusOr<Outcome> outcome);
  void FailOverdue(Clock::time_point now, const absl::Status& why);
  bool FoldSome();
  absl::Status FoldMessage(const rd_kafka_message_t& message);
  absl::StatusOr<Outcome> FoldRecord(const storage::v1::Record& stored,
                                     std::optional<Micros> taken);
  void NoteProgress(const Watch::Verdict& verdict);

  State& state_;
  const kafka::Access access_;
  const std::string topic_;
  const size_t message_bytes_;
  const std::string sender_;  // Starts the key of each message that this process sends.
  uint64_t sent_ = 0;
  std::map<uint64_t, Waiter> waiters_;
  std::function<void()> wake_;
  Guarded<Health> health_;
  std::atomic<uint64_t> topic_offset_ = 0;
  // The uptimes at which it last had nothing to read, or to send, or got on with it.
  std::atomic<Micros> read_at_ = Uptime();
  std::atomic<Micros> sent_at_ = Uptime();
  Micros reader_opened_ = 0;
  Watch watch_;
  kafka::Client producer_;
  kafka::Client consumer_;
  std::optional<kafka::Reader> reader_;  // Only while the watch trusts the topic.
};

}  // namespace longtail
