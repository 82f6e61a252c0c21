#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "formats/event_messages.h"
#include "server/kafka/kafka.h"

namespace longtail {

struct Node;

// Reads a user's own topic of JSON events into a tenant, as one member of a consumer group.
//
// Offsets are committed only once their events are durable, so a restart or a rebalance can repeat
// messages but not lose any; and each event has an id, so a repeat counts for nothing.
class ClickLog {
 public:
  struct Options {
    kafka::Access access;
    std::string topic;
    std::string group;
    std::string tenant;
    FileOptions fields;
  };

  // Checks the options. It does not wait for the brokers.
  static absl::StatusOr<std::unique_ptr<ClickLog>> Open(Options options);

  ClickLog(Options options, EventMessages reader)
      : options_(std::move(options)), reader_(std::move(reader)) {}

  void Start(Node& node);

 private:
  using Rejects = std::vector<std::pair<std::string, std::string>>;

  void Run(Node& node, const std::stop_token& stop);
  std::vector<kafka::Message> Gather();
  absl::Status ReadEvent(const rd_kafka_message_t& message, v1::Event& event);
  absl::Status Deliver(Node& node, const std::vector<kafka::Message>& batch, Rejects& rejects);
  absl::Status SetAside(const Rejects& rejects);

  Options options_;
  EventMessages reader_;
  kafka::Client consumer_;
  std::unique_ptr<kafka::Sender> sender_;
  bool has_rejects_topic_ = false;
  std::jthread thread_;
};

}  // namespace longtail
