#include "server/cluster/cluster.h"

#include <spdlog/spdlog.h>

#include "core/base/clock.h"
#include "core/base/hash.h"
#include "core/base/unique.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

absl::Status CheckSettings(const std::string& topic, kafka::Properties settings) {
  for (const auto& [name, needed] :
       {std::pair{"cleanup.policy", "delete"}, {"unclean.leader.election.enable", "false"}}) {
    if (settings.contains(name) && settings[name] != needed) {
      return absl::FailedPreconditionError(absl::StrCat("the topic ", topic, " needs ", name, "=",
                                                        needed, ", or it could lose records"));
    }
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
  const auto millis = [](Micros duration) { return absl::StrCat(duration / 1000); };
  ASSIGN_OR_RETURN(const int partitions,
                   kafka::EnsureTopic(consumer_.get(), topic_,
                                      {{"cleanup.policy", "delete"},
                                       {"unclean.leader.election.enable", "false"},
                                       {"max.message.bytes", absl::StrCat(kafka::kMessageBytes)},
                                       {"retention.ms", millis(kWeek)},
                                       {"retention.bytes", absl::StrCat(uint64_t{20} << 30)},
                                       {"segment.ms", millis(kDay)}}));
  if (partitions != 1) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the topic ", topic_, " has ", partitions, " partitions, and the log needs exactly one"));
  }
  RETURN_IF_ERROR(
      kafka::EnsureTopic(consumer_.get(), replicas_topic(),
                         {{"retention.ms", millis(kHour)}, {"segment.ms", millis(kHour)}})
          .status());
  RETURN_IF_ERROR(Span().status());
  ASSIGN_OR_RETURN(kafka::Properties settings, kafka::DescribeTopic(consumer_.get(), topic_));
  return CheckSettings(topic_, std::move(settings));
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
  rd_kafka_poll(sender_->client(), 0);
  return kafka::ToStatus(
      kafka::Produce(sender_->client(), replicas_topic(), "", address, sender_.get()));
}

absl::StatusOr<std::vector<std::string>> Cluster::Peers() {
  constexpr uint64_t kLatest = 200;
  ASSIGN_OR_RETURN(const kafka::Span span, kafka::SpanOf(consumer_.get(), replicas_topic()));
  const uint64_t count = std::min(kLatest, span.end - span.begin);
  kafka::Reader reader(consumer_.get(), replicas_topic(), static_cast<int64_t>(span.end - count));
  std::vector<std::string> peers;
  for (uint64_t i = 0; i < count; ++i) {
    ASSIGN_OR_RETURN(const kafka::Message message, Expect(reader));
    if (Now() - (1000 * rd_kafka_message_timestamp(message.get(), nullptr)) > 10 * kMinute) {
      continue;
    }
    const std::string address(kafka::ValueOf(*message));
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
