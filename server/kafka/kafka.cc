#include "server/kafka/kafka.h"

#include <spdlog/spdlog.h>

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "proto/wire/dial.h"

namespace longtail::kafka {
namespace {

Properties UsualProperties(rd_kafka_type_t type) {
  Properties properties = {{"client.id", "longtail"},
                           // A frozen broker keeps its connections open, and only these end them.
                           {"socket.timeout.ms", "4000"},
                           {"socket.connection.setup.timeout.ms", "4000"},
                           {"api.version.request.timeout.ms", "3000"},
                           {"socket.nagle.disable", "true"},
                           {"socket.keepalive.enable", "true"},
                           {"reconnect.backoff.max.ms", "1000"},
                           {"topic.metadata.refresh.interval.ms", "2000"},
                           {"metadata.max.age.ms", "60000"},
                           {"log.connection.close", "false"}};
  properties.merge(
      type == RD_KAFKA_PRODUCER
          ? Properties{{"linger.ms", "0"},
                       {"compression.codec", "lz4"},
                       {"queue.buffering.max.messages", "1000000"},
                       {"queue.buffering.max.kbytes", "131072"}}
          : Properties{{"fetch.wait.max.ms", "100"}, {"fetch.error.backoff.ms", "100"}});
  return properties;
}

// Without these, messages could be lost, repeated, damaged or skipped in silence.
Properties SafeProperties(rd_kafka_type_t type) {
  Properties properties = {{"allow.auto.create.topics", "false"}};
  properties.merge(type == RD_KAFKA_PRODUCER ? Properties{{"enable.idempotence", "true"},
                                                          {"acks", "all"},
                                                          {"delivery.report.only.error", "true"}}
                                             : Properties{{"check.crcs", "true"},
                                                          {"auto.offset.reset", "error"},
                                                          {"enable.auto.commit", "false"},
                                                          {"enable.partition.eof", "false"}});
  return properties;
}

void LogLine(const rd_kafka_t* /*client*/, int level, const char* /*facility*/, const char* text) {
  constexpr int kError = 3;  // As syslog numbers them.
  spdlog::log(level <= kError ? spdlog::level::warn : spdlog::level::debug, "kafka: {}", text);
}

}  // namespace

absl::StatusOr<Access> Access::Load(const std::string& brokers, const std::string& file) {
  Access access{brokers};
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line[0] == '#') continue;
    const size_t equals = line.find('=');
    if (equals == line.npos) return Invalid(file, " line ", number, " is not name=value");
    access.properties[std::string(absl::StripAsciiWhitespace(line.substr(0, equals)))] =
        std::string(absl::StripAsciiWhitespace(line.substr(equals + 1)));
  }
  return access;
}

absl::StatusOr<Client> Access::Open(rd_kafka_type_t type, const Properties& fixed,
                                    const std::function<void(rd_kafka_conf_t*)>& prepare) const {
  std::unique_ptr<rd_kafka_conf_t, decltype(&rd_kafka_conf_destroy)> conf(rd_kafka_conf_new(),
                                                                          rd_kafka_conf_destroy);
  std::array<char, 512> reason{};
  for (const Properties& layer : {UsualProperties(type), properties, SafeProperties(type), fixed,
                                  Properties{{"bootstrap.servers", brokers}}}) {
    for (const auto& [name, value] : layer) {
      if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), reason.data(),
                            reason.size()) != RD_KAFKA_CONF_OK) {
        return Invalid("a Kafka setting is wrong: ", reason.data());
      }
    }
  }
  rd_kafka_conf_set_log_cb(conf.get(), LogLine);
  if (prepare) prepare(conf.get());
  Client client(rd_kafka_new(type, conf.get(), reason.data(), reason.size()));
  if (!client) return Invalid("a Kafka setting is wrong: ", reason.data());
  std::ignore = conf.release();  // The client has it now.
  return client;
}

absl::Status ToStatus(rd_kafka_resp_err_t error, const char* reason) {
  std::string text = absl::StrCat("Kafka: ", rd_kafka_err2str(error));
  if (reason != nullptr && !text.contains(reason)) absl::StrAppend(&text, ": ", reason);
  switch (error) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
      return absl::OkStatus();
    case RD_KAFKA_RESP_ERR__QUEUE_FULL:
      return absl::ResourceExhaustedError(text);
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
      return Invalid(text, "; its limit was lowered while this replica ran, so restart it");
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
      return absl::FailedPreconditionError(text);
    default:
      return absl::UnavailableError(text);
  }
}

std::optional<Micros> BrokerTime(const rd_kafka_message_t& message) {
  rd_kafka_timestamp_type_t type{};
  const int64_t millis = rd_kafka_message_timestamp(&message, &type);
  return type == RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME ? std::optional(1000 * millis) : std::nullopt;
}

rd_kafka_resp_err_t Produce(rd_kafka_t* producer, const std::string& topic, std::string_view key,
                            std::string_view value) {
  return rd_kafka_producev(
      producer, RD_KAFKA_V_TOPIC(topic.c_str()), RD_KAFKA_V_PARTITION(0),
      RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_KEY(key.data(), key.size()),
      RD_KAFKA_V_VALUE(const_cast<char*>(value.data()), value.size()), RD_KAFKA_V_END);
}

Reader::Reader(rd_kafka_t* consumer, const std::string& topic, int64_t offset)
    : topic_(rd_kafka_topic_new(consumer, topic.c_str(), nullptr)),
      queue_(rd_kafka_queue_new(consumer)) {
  rd_kafka_consume_start_queue(topic_.get(), 0, offset, queue_.get());
}

Reader::~Reader() {
  rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
  rd_kafka_consume_stop(topic_.get(), 0);
}

void Reader::OnArrival(std::function<void()>* wake) {
  rd_kafka_queue_cb_event_enable(
      queue_.get(),
      [](rd_kafka_t* /*client*/, void* given) { (*static_cast<std::function<void()>*>(given))(); },
      wake);
}

absl::StatusOr<std::unique_ptr<Sender>> Sender::Open(const Access& access) {
  auto sender = std::make_unique<Sender>();
  sender->uses_scram_ = std::ranges::any_of(access.properties, [](const auto& property) {
    return property.first.starts_with("sasl.mechanism") && property.second.starts_with("SCRAM");
  });
  const auto report = [](rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* own) {
    Sender& self = *static_cast<Sender*>(own);
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) self.failure_ = message->err;
    self.broker_time_ = BrokerTime(*message);
  };
  const auto complain = [](rd_kafka_t* /*client*/, int error, const char* reason, void* own) {
    if (error == RD_KAFKA_RESP_ERR__AUTHENTICATION) static_cast<Sender*>(own)->refusal_ = reason;
  };
  const Properties fixed = {{"message.timeout.ms", "3000"},
                            {"enable.idempotence", "false"},
                            {"delivery.report.only.error", "false"}};
  ASSIGN_OR_RETURN(sender->client_,
                   access.Open(RD_KAFKA_PRODUCER, fixed, [&](rd_kafka_conf_t* conf) {
                     rd_kafka_conf_set_opaque(conf, sender.get());
                     rd_kafka_conf_set_dr_msg_cb(conf, report);
                     rd_kafka_conf_set_error_cb(conf, complain);
                   }));
  return sender;
}

absl::Status Sender::CheckLogin() {
  while (rd_kafka_poll(client(), 0) > 0) {
  }
  if (refusal_.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "Kafka refused the login: ", std::exchange(refusal_, ""),
      uses_scram_ ? ". Whatever the password, SCRAM cannot log in to Kafka 4 with the librdkafka "
                    "of Debian 12. Use sasl.mechanism=PLAIN over TLS, or a client certificate"
                  : ""));
}

absl::Status Sender::Send(const std::string& topic,
                          const std::vector<std::pair<std::string, std::string>>& messages) {
  failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  absl::Status status;
  for (const auto& [key, value] : messages) {
    status.Update(ToStatus(Produce(client(), topic, key, value)));
  }
  status.Update(ToStatus(rd_kafka_flush(client(), 5 * kTimeoutMs)));
  status.Update(ToStatus(failure_));
  return status;
}

}  // namespace longtail::kafka
