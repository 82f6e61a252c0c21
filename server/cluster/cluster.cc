#include "server/cluster/cluster.h"

#include <spdlog/spdlog.h>

#include "absl/strings/numbers.h"
#include "core/base/clock.h"
#include "core/base/hash.h"
#include "core/base/unique.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

absl::Status CheckSettings(const std::string& topic, kafka::Properties settings) {
  if (settings.contains("cleanup.policy") && settings["cleanup.policy"] != "delete") {
    return absl::FailedPreconditionError(absl::StrCat(
        "the topic ", topic, " needs cleanup.policy=delete, or it could lose records"));
  }
  if (settings["min.insync.replicas"] == "1") {
    spdlog::warn("the topic {} takes writes that only one broker has; losing its disk loses them",
                 topic);
  }
  return absl::OkStatus();
}

absl::StatusOr<kafka::Message> Expect(kafka::Reader& reader) {
  kafka::Message message = reader.Next(2 * kafka::kTimeoutMs);
  RETURN_IF_ERROR(kafka::ToStatus(message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT));
  return message;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Cluster>> Cluster::Open(kafka::Access access, std::string topic) {
  auto cluster = std::make_unique<Cluster>();
  ASSIGN_OR_RETURN(cluster->consumer_,
                   access.Open(RD_KAFKA_CONSUMER, {{"socket.timeout.ms", "3000"}}));
  ASSIGN_OR_RETURN(cluster->sender_, kafka::Sender::Open(access));
  cluster->access_ = std::move(access);
  cluster->topic_ = std::move(topic);
  return cluster;
}

absl::Status Cluster::Prepare() {
  absl::Status status = PrepareTopics();
  if (!status.ok()) RETURN_IF_ERROR(sender_->CheckLogin());
  return status;
}

absl::Status Cluster::PrepareTopics() {
  // The brokers' clock is the cluster's. The second is set only where their default is unsafe.
  const kafka::Properties::value_type broker_time = {"message.timestamp.type", "LogAppendTime"};
  const kafka::Properties needed = {broker_time, {"unclean.leader.election.enable", "false"}};
  const auto millis = [](Micros duration) { return absl::StrCat(duration / 1000); };
  ASSIGN_OR_RETURN(const int partitions,
                   kafka::EnsureTopic(consumer_.get(), topic_,
                                      {{"cleanup.policy", "delete"},
                                       broker_time,
                                       {"retention.ms", millis(kWeek)},
                                       {"retention.bytes", absl::StrCat(uint64_t{20} << 30)},
                                       {"segment.ms", millis(kDay)}}));
  if (partitions != 1) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the topic ", topic_, " has ", partitions, " partitions, and the log needs exactly one"));
  }
  RETURN_IF_ERROR(kafka::EnsureTopic(
                      consumer_.get(), replicas_topic(),
                      {broker_time, {"retention.ms", millis(kHour)}, {"segment.ms", millis(kDay)}})
                      .status());
  RETURN_IF_ERROR(Span().status());
  RETURN_IF_ERROR(kafka::ConfigureTopic(consumer_.get(), replicas_topic(), {broker_time}).status());
  ASSIGN_OR_RETURN(kafka::Properties settings,
                   kafka::ConfigureTopic(consumer_.get(), topic_, needed));
  if (size_t limit = 0; absl::SimpleAtoi(settings["max.message.bytes"], &limit)) {
    message_bytes_ = std::min(message_bytes_, limit);
  }
  RETURN_IF_ERROR(CheckSettings(topic_, std::move(settings)));
  return Announce("");
}

absl::StatusOr<kafka::Message> Cluster::ReadAt(uint64_t offset) {
  kafka::Reader reader(consumer_.get(), topic_, static_cast<int64_t>(offset));
  return Expect(reader);
}

absl::StatusOr<Fit> Cluster::FitOf(const LogPosition& position) {
  ASSIGN_OR_RETURN(const kafka::Span span, Span());
  if (position.topic_offset > span.end) return Fit::kForeign;
  if (position.topic_offset < span.begin) return Fit::kExpired;
  // With the last folded message gone, the lineage of the next one is what tells.
  if (position.topic_offset == span.begin) return Fit::kContinues;
  ASSIGN_OR_RETURN(const kafka::Message last, ReadAt(position.topic_offset - 1));
  return HashOf(*last) == position.topic_hash ? Fit::kContinues : Fit::kForeign;
}

absl::StatusOr<std::pair<storage::v1::Message, uint64_t>> Cluster::First() {
  ASSIGN_OR_RETURN(const kafka::Message first, ReadAt(0));
  storage::v1::Message message;
  RETURN_IF_ERROR(Within("the topic " + topic_ + " is not a Longtail log; its first message",
                         Unseal(kafka::ValueOf(*first), message)));
  return std::pair{std::move(message), HashOf(*first)};
}

absl::Status Cluster::Append(const storage::v1::Message& message) {
  return sender_->Send(topic_, {{UniqueId(), Seal(message)}});
}

absl::Status Cluster::Announce(const std::string& address) {
  RETURN_IF_ERROR(
      Within("the topic " + replicas_topic(), sender_->Send(replicas_topic(), {{"", address}})));
  // A Send that succeeds has taken less than the tolerance.
  const Micros own = longtail::Now();
  const Micros brokers = sender_->broker_time().value_or(own);
  const bool off = std::abs(own - brokers) > kClockTolerance;
  if (off && !clock_is_off_) {
    spdlog::warn("this machine's clock is {} seconds off Kafka's, so Kafka's is used",
                 (own - brokers) / kSecond);
  }
  clock_is_off_ = off;
  clock_offset_ = (off ? brokers : own) - Uptime();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Cluster::Peers() {
  constexpr uint64_t kLatest = 200;
  ASSIGN_OR_RETURN(const kafka::Span span, kafka::SpanOf(consumer_.get(), replicas_topic()));
  const uint64_t count = std::min(kLatest, span.end - span.begin);
  kafka::Reader reader(consumer_.get(), replicas_topic(), static_cast<int64_t>(span.end - count));
  std::vector<std::string> peers;
  for (uint64_t i = 0; i < count; ++i) {
    ASSIGN_OR_RETURN(const kafka::Message message, Expect(reader));
    const std::string address(kafka::ValueOf(*message));
    const Micros age = Now() - (1000 * rd_kafka_message_timestamp(message.get(), nullptr));
    if (address.empty() || age > 10 * kMinute) continue;
    std::erase(peers, address);
    peers.insert(peers.begin(), address);
  }
  return peers;
}

uint64_t HashOf(const rd_kafka_message_t& message) {
  // The key is unique, and the value starts with a checksum of the rest.
  return StableHash(kafka::ValueOf(message).substr(0, 16), StableHash(kafka::KeyOf(message)));
}

}  // namespace longtail
