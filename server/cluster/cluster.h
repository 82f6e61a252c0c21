#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "core/base/clock.h"
#include "longtail/storage/v1/record.pb.h"
#include "server/kafka/topics.h"
#include "server/store/snapshots.h"

namespace longtail {

// How a replica's data stands to the topic.
enum class Fit : uint8_t {
  kContinues,  // The topic has all that follows it.
  kExpired,    // The topic has let go of messages that it needs.
  kForeign,    // The topic is not the one that it was following.
};

// By how much a replica's clock may differ from the broker's, and still be used.
inline constexpr Micros kClockTolerance = 5 * kSecond;

// A cluster's two topics: its log, and the one in which replicas say where they are. These calls
// block for up to a few seconds. One thread at a time may make them.
class Cluster {
 public:
  // Does not wait for the brokers.
  static absl::StatusOr<std::unique_ptr<Cluster>> Open(kafka::Access access, std::string topic);

  // Creates the topics if need be, and checks that the log's settings are safe.
  absl::Status Prepare();

  absl::StatusOr<kafka::Span> Span() { return kafka::SpanOf(consumer_.get(), topic_); }

  // For a position in some topic.
  absl::StatusOr<Fit> FitOf(const LogPosition& position);

  // The topic's first message and its hash. The topic must still have it.
  absl::StatusOr<std::pair<storage::v1::Message, uint64_t>> First();

  absl::Status Append(const storage::v1::Message& message);

  // Says where this replica is, if it has an address yet, and compares its clock with the broker's.
  absl::Status Announce(const std::string& address);

  // Addresses announced in the last minutes, the latest first.
  absl::StatusOr<std::vector<std::string>> Peers();

  // This machine's wall clock, unless that is seconds off the broker's. Any thread may ask.
  Micros Now() const { return Uptime() + clock_offset_; }
  // The most that one write to the log's topic may have.
  size_t message_bytes() const { return message_bytes_; }
  const kafka::Access& access() const { return access_; }
  const std::string& topic() const { return topic_; }

 private:
  absl::Status PrepareTopics();
  absl::StatusOr<kafka::Message> ReadAt(uint64_t offset);
  std::string replicas_topic() const { return topic_ + "-replicas"; }

  kafka::Access access_;
  std::string topic_;
  kafka::Client consumer_;
  std::unique_ptr<kafka::Sender> sender_;
  size_t message_bytes_ = 1'000'000;  // Just under a broker's default.
  std::atomic<Micros> clock_offset_ = longtail::Now() - Uptime();
  bool clock_is_off_ = false;
};

// Tells one message from any other.
uint64_t HashOf(const rd_kafka_message_t& message);

}  // namespace longtail
