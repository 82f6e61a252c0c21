#include "server/clicks/click_log.h"

#include <spdlog/spdlog.h>

#include <future>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "core/base/hash.h"
#include "proto/convert/api.h"
#include "proto/convert/values.h"
#include "server/kafka/topics.h"
#include "server/rpc/handlers.h"

namespace longtail {
namespace {

std::string PlaceOf(const rd_kafka_message_t& message) {
  return absl::StrCat(rd_kafka_topic_name(message.rkt), "/", message.partition, "/",
                      message.offset);
}

std::pair<std::string, std::string> Reject(const rd_kafka_message_t& message,
                                           const std::string& reason) {
  const nlohmann::json note = {{"reason", reason},
                               {"message", kafka::ValueOf(message).substr(0, 64 << 10)}};
  return {PlaceOf(message), note.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

absl::Status SendFeedback(Node& node, const v1::FeedbackRequest& request,
                          v1::FeedbackResponse& response) {
  const auto answer = std::make_shared<std::promise<absl::Status>>();
  RETURN_IF_ERROR(Handle(node, request, response,
                         [answer](const absl::Status& status) { answer->set_value(status); }));
  return answer->get_future().get();
}

// The offsets are spelt out. Left to itself, librdkafka would look them up a moment later, when
// more messages may have been read but not delivered. If it fails, a later commit covers for it.
void CommitAfter(rd_kafka_t* consumer, const std::vector<kafka::Message>& batch) {
  std::map<int32_t, int64_t> next;
  for (const kafka::Message& message : batch) next[message->partition] = message->offset + 1;
  rd_kafka_topic_partition_list_t* offsets = rd_kafka_topic_partition_list_new(1);
  for (const auto& [partition, offset] : next) {
    rd_kafka_topic_partition_list_add(offsets, rd_kafka_topic_name(batch[0]->rkt), partition)
        ->offset = offset;
  }
  rd_kafka_commit(consumer, offsets, 1);
  rd_kafka_topic_partition_list_destroy(offsets);
}

// Returns false if it was stopped first.
bool Insist(const std::stop_token& stop, const std::function<absl::Status()>& work) {
  for (absl::Status reported; !stop.stop_requested();
       std::this_thread::sleep_for(std::chrono::milliseconds(250))) {
    const absl::Status status = work();
    if (status.ok()) return true;
    if (status != reported) spdlog::warn("the click log waits: {}", std::string(status.message()));
    reported = status;
  }
  return false;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ClickLog>> ClickLog::Open(Options options) {
  ASSIGN_OR_RETURN(options.tenant, ReadTenant(options.tenant));
  ASSIGN_OR_RETURN(EventMessages reader, EventMessages::Create(options.fields));
  if (options.group.empty()) options.group = "longtail-" + options.tenant;
  auto log = std::make_unique<ClickLog>(options, std::move(reader));
  ASSIGN_OR_RETURN(log->sender_, kafka::Sender::Open(options.access));
  // A crashed member's partitions wait this long for another, unless the user says otherwise.
  options.access.properties.emplace("session.timeout.ms", "10000");
  // A member waits in one request while its group rebalances.
  options.access.properties.emplace("socket.timeout.ms", "60000");
  ASSIGN_OR_RETURN(log->consumer_,
                   options.access.Open(RD_KAFKA_CONSUMER, {{"group.id", options.group},
                                                           {"auto.offset.reset", "earliest"}}));
  rd_kafka_poll_set_consumer(log->consumer_.get());
  return log;
}

void ClickLog::Start(Node& node) {
  rd_kafka_topic_partition_list_t* topics = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(topics, options_.topic.c_str(), RD_KAFKA_PARTITION_UA);
  rd_kafka_subscribe(consumer_.get(), topics);
  rd_kafka_topic_partition_list_destroy(topics);
  thread_ = std::jthread([this, &node](const std::stop_token& stop) { Run(node, stop); });
}

void ClickLog::Run(Node& node, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const std::vector<kafka::Message> batch = Gather();
    if (batch.empty()) {
      const absl::Status login = sender_->CheckLogin();
      if (!login.ok()) spdlog::warn("the click log: {}", std::string(login.message()));
      continue;
    }
    Rejects rejects;
    if (!Insist(stop, [&] { return Deliver(node, batch, rejects); }) ||
        !Insist(stop, [&] { return SetAside(rejects); })) {
      return;
    }
    node.clicks.rejected += rejects.size();
    CommitAfter(consumer_.get(), batch);
  }
}

std::vector<kafka::Message> ClickLog::Gather() {
  constexpr size_t kMost = 2000;
  std::vector<kafka::Message> batch;
  while (batch.size() < kMost) {
    kafka::Message message(rd_kafka_consumer_poll(consumer_.get(), batch.empty() ? 100 : 0));
    if (!message) break;
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      batch.push_back(std::move(message));
    } else {
      spdlog::warn("the click log: {}", rd_kafka_message_errstr(message.get()));
    }
  }
  return batch;
}

absl::Status ClickLog::ReadEvent(const rd_kafka_message_t& message, v1::Event& event) {
  RETURN_IF_ERROR(reader_.Read(kafka::ValueOf(message), event));
  const int64_t millis = rd_kafka_message_timestamp(&message, nullptr);
  if (!event.has_time() && millis > 0) WriteTime(1000 * millis, *event.mutable_time());
  if (!event.event_id().empty()) return absl::OkStatus();
  // Servers remember these ids, so what is hashed must never change. The time tells a recreated
  // topic's messages from the old one's.
  const auto id = StableHash128(absl::StrCat(PlaceOf(message), "/", millis));
  event.set_event_id(absl::WebSafeBase64Escape({id.data(), id.size()}));
  return absl::OkStatus();
}

absl::Status ClickLog::Deliver(Node& node, const std::vector<kafka::Message>& batch,
                               Rejects& rejects) {
  rejects.clear();
  v1::FeedbackRequest request;
  request.set_tenant(options_.tenant);
  std::vector<const rd_kafka_message_t*> sources;
  for (const kafka::Message& message : batch) {
    if (const absl::Status status = ReadEvent(*message, *request.add_events()); status.ok()) {
      sources.push_back(message.get());
    } else {
      request.mutable_events()->RemoveLast();
      rejects.push_back(Reject(*message, std::string(status.message())));
    }
  }
  v1::FeedbackResponse response;
  RETURN_IF_ERROR(SendFeedback(node, request, response));
  for (const v1::Rejection& rejection : response.rejected()) {
    rejects.push_back(Reject(*sources[rejection.index()], rejection.reason()));
  }
  node.clicks.accepted += response.accepted();
  node.clicks.duplicate += response.duplicates();
  return absl::OkStatus();
}

absl::Status ClickLog::SetAside(const Rejects& rejects) {
  if (rejects.empty()) return absl::OkStatus();
  const std::string topic = options_.topic + "-rejected";
  absl::Status status = has_rejects_topic_
                            ? absl::OkStatus()
                            : kafka::EnsureTopic(sender_->client(), topic, {}).status();
  if (status.ok()) status = sender_->Send(topic, rejects);
  has_rejects_topic_ = status.ok();
  if (!absl::IsFailedPrecondition(status)) return status;
  // Waiting would not mend it, and would hold up every good message.
  spdlog::warn("{} rejected clicks, from {} on, were not copied to {}: {}", rejects.size(),
               rejects[0].first, topic, std::string(status.message()));
  return absl::OkStatus();
}

}  // namespace longtail
