#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/time.h"

// librdkafka's handles, with owners.
namespace longtail::kafka {

struct Destroy {
  void operator()(rd_kafka_t* client) const { rd_kafka_destroy(client); }
  void operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
  void operator()(rd_kafka_queue_t* queue) const { rd_kafka_queue_destroy(queue); }
  void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
  void operator()(rd_kafka_event_t* event) const { rd_kafka_event_destroy(event); }
  void operator()(const rd_kafka_metadata_t* data) const { rd_kafka_metadata_destroy(data); }
  void operator()(rd_kafka_topic_partition_list_t* list) const {
    rd_kafka_topic_partition_list_destroy(list);
  }
  void operator()(rd_kafka_NewTopic_t* topic) const { rd_kafka_NewTopic_destroy(topic); }
  void operator()(rd_kafka_ConfigResource_t* of) const { rd_kafka_ConfigResource_destroy(of); }
};

using Client = std::unique_ptr<rd_kafka_t, Destroy>;
using Message = std::unique_ptr<rd_kafka_message_t, Destroy>;
using Properties = std::map<std::string, std::string>;

inline constexpr int kTimeoutMs = 2000;

// Which brokers to use, and how.
struct Access {
  // `file` has a librdkafka property on each line, as name=value. It may be empty.
  static absl::StatusOr<Access> Load(const std::string& brokers, const std::string& file);

  // `fixed` are properties that the user's cannot change. `prepare` may set callbacks.
  absl::StatusOr<Client> Open(rd_kafka_type_t type, const Properties& fixed = {},
                              const std::function<void(rd_kafka_conf_t*)>& prepare = nullptr) const;

  std::string brokers;
  Properties properties;
};

// UNAVAILABLE, unless the error is one that waiting will not mend. `reason` is the broker's own
// words, if it gave any.
absl::Status ToStatus(rd_kafka_resp_err_t error, const char* reason = nullptr);

// The time at which the broker took a message, if its topic notes that.
std::optional<Micros> BrokerTime(const rd_kafka_message_t& message);

// Queues a message.
rd_kafka_resp_err_t Produce(rd_kafka_t* producer, const std::string& topic, std::string_view key,
                            std::string_view value);

inline std::string_view KeyOf(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.key), message.key_len};
}

inline std::string_view ValueOf(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.payload), message.len};
}

// Reads a topic's first partition from an offset on, in no consumer group. It borrows the client.
class Reader {
 public:
  Reader(rd_kafka_t* consumer, const std::string& topic, int64_t offset);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // Null if none has come in that time. A message may hold an error instead.
  Message Next(int timeout_ms) { return Message(rd_kafka_consume_queue(queue_.get(), timeout_ms)); }

  // `*wake` is called, on a thread of librdkafka's, when a message comes and none was waiting.
  void OnArrival(std::function<void()>* wake);

 private:
  std::unique_ptr<rd_kafka_topic_t, Destroy> topic_;
  std::unique_ptr<rd_kafka_queue_t, Destroy> queue_;
};

// A producer whose every Send waits for the brokers. For few messages.
class Sender {
 public:
  static absl::StatusOr<std::unique_ptr<Sender>> Open(const Access& access);

  // Sends keys with their values.
  absl::Status Send(const std::string& topic,
                    const std::vector<std::pair<std::string, std::string>>& messages);

  rd_kafka_t* client() const { return client_.get(); }
  // The BrokerTime of the last message of the last Send.
  std::optional<Micros> broker_time() const { return broker_time_; }
  // Fails if a broker has refused this client's credentials.
  absl::Status CheckLogin();

 private:
  bool uses_scram_ = false;
  std::string refusal_;
  rd_kafka_resp_err_t failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::optional<Micros> broker_time_;
  Client client_;
};

}  // namespace longtail::kafka
