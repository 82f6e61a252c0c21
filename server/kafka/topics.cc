#include "server/kafka/topics.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <span>

#include "core/base/status.h"

namespace longtail::kafka {
namespace {

constexpr int kCopies = 3;

using Event = std::unique_ptr<rd_kafka_event_t, Destroy>;

// Makes one request of the admin API, and waits for its result.
absl::StatusOr<Event> Ask(rd_kafka_t* client, const std::function<void(rd_kafka_queue_t*)>& send) {
  const std::unique_ptr<rd_kafka_queue_t, Destroy> queue(rd_kafka_queue_new(client));
  send(queue.get());
  Event result(rd_kafka_queue_poll(queue.get(), 5 * kTimeoutMs));
  if (!result) return ToStatus(RD_KAFKA_RESP_ERR__TIMED_OUT);
  RETURN_IF_ERROR(
      ToStatus(rd_kafka_event_error(result.get()), rd_kafka_event_error_string(result.get())));
  return result;
}

absl::Status CreateTopic(rd_kafka_t* client, const std::string& name, int brokers,
                         Properties settings) {
  const int copies = std::min(brokers, kCopies);
  settings["min.insync.replicas"] = absl::StrCat(std::min(copies, 2));
  const std::unique_ptr<rd_kafka_NewTopic_t, Destroy> topic(
      rd_kafka_NewTopic_new(name.c_str(), 1, copies, nullptr, 0));
  for (const auto& [setting, value] : settings) {
    rd_kafka_NewTopic_set_config(topic.get(), setting.c_str(), value.c_str());
  }
  ASSIGN_OR_RETURN(const Event event, Ask(client, [&](rd_kafka_queue_t* queue) {
                     rd_kafka_NewTopic_t* only = topic.get();
                     rd_kafka_CreateTopics(client, &only, 1, nullptr, queue);
                   }));
  size_t count = 0;
  const rd_kafka_topic_result_t* result =
      *rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(event.get()), &count);
  const rd_kafka_resp_err_t outcome = rd_kafka_topic_result_error(result);
  if (outcome == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) return absl::OkStatus();
  RETURN_IF_ERROR(ToStatus(outcome, rd_kafka_topic_result_error_string(result)));
  spdlog::info("created the Kafka topic {}", name);
  return absl::OkStatus();
}

using Resource = std::unique_ptr<rd_kafka_ConfigResource_t, Destroy>;

absl::Status StatusOf(const rd_kafka_ConfigResource_t* result) {
  return ToStatus(rd_kafka_ConfigResource_error(result),
                  rd_kafka_ConfigResource_error_string(result));
}

struct Description {
  Properties all;
  Properties own;  // Set on the topic, and not by the broker's defaults.
};

absl::StatusOr<Description> Describe(rd_kafka_t* client, const std::string& topic) {
  const Resource resource(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  ASSIGN_OR_RETURN(const Event event, Ask(client, [&](rd_kafka_queue_t* queue) {
                     rd_kafka_ConfigResource_t* only = resource.get();
                     rd_kafka_DescribeConfigs(client, &only, 1, nullptr, queue);
                   }));
  size_t count = 0;
  const rd_kafka_ConfigResource_t* described = *rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(event.get()), &count);
  RETURN_IF_ERROR(StatusOf(described));
  const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(described, &count);
  Description description;
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (value == nullptr) continue;
    description.all[rd_kafka_ConfigEntry_name(entry)] = value;
    if (rd_kafka_ConfigEntry_source(entry) == RD_KAFKA_CONFIG_SOURCE_DYNAMIC_TOPIC_CONFIG) {
      description.own[rd_kafka_ConfigEntry_name(entry)] = value;
    }
  }
  return description;
}

// These replace all of the topic's own settings: this librdkafka cannot change just one.
absl::Status Alter(rd_kafka_t* client, const std::string& topic, const Properties& settings) {
  const Resource resource(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  for (const auto& [name, value] : settings) {
    rd_kafka_ConfigResource_set_config(resource.get(), name.c_str(), value.c_str());
  }
  ASSIGN_OR_RETURN(const Event event, Ask(client, [&](rd_kafka_queue_t* queue) {
                     rd_kafka_ConfigResource_t* only = resource.get();
                     rd_kafka_AlterConfigs(client, &only, 1, nullptr, queue);
                   }));
  size_t count = 0;
  return StatusOf(*rd_kafka_AlterConfigs_result_resources(
      rd_kafka_event_AlterConfigs_result(event.get()), &count));
}

// rd_kafka_query_watermark_offsets would give both ends, but in librdkafka 2.0 it never returns if
// the leader dies. This call keeps to its timeout, and Kafka takes the two ends as special times.
absl::StatusOr<int64_t> OffsetOf(rd_kafka_t* client, const std::string& topic, int64_t end) {
  const std::unique_ptr<rd_kafka_topic_partition_list_t, Destroy> list(
      rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), 0)->offset = end;
  RETURN_IF_ERROR(ToStatus(rd_kafka_offsets_for_times(client, list.get(), kTimeoutMs)));
  RETURN_IF_ERROR(ToStatus(list->elems->err));
  return list->elems->offset;
}

}  // namespace

absl::StatusOr<int> EnsureTopic(rd_kafka_t* client, const std::string& topic, Properties settings) {
  const std::unique_ptr<rd_kafka_topic_t, Destroy> handle(
      rd_kafka_topic_new(client, topic.c_str(), nullptr));
  if (!handle) return Invalid("\"", topic, "\" cannot be the name of a Kafka topic");
  const rd_kafka_metadata_t* found = nullptr;
  RETURN_IF_ERROR(ToStatus(rd_kafka_metadata(client, 0, handle.get(), &found, kTimeoutMs)));
  const std::unique_ptr<const rd_kafka_metadata_t, Destroy> metadata(found);
  if (metadata->topic_cnt != 1 || metadata->broker_cnt == 0) {
    return ToStatus(RD_KAFKA_RESP_ERR_BROKER_NOT_AVAILABLE);
  }
  if (metadata->topics->err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    RETURN_IF_ERROR(Within("the topic " + topic, ToStatus(metadata->topics->err)));
    // It may have been created while brokers were down.
    const int copies =
        metadata->topics->partition_cnt > 0 ? metadata->topics->partitions->replica_cnt : 0;
    if (copies < std::min(metadata->broker_cnt, kCopies)) {
      spdlog::warn("the topic {} is on {} of {} brokers; reassign it to more", topic, copies,
                   metadata->broker_cnt);
    }
    return metadata->topics->partition_cnt;
  }
  RETURN_IF_ERROR(Within("cannot create the topic " + topic,
                         CreateTopic(client, topic, metadata->broker_cnt, std::move(settings))));
  return 1;
}

absl::StatusOr<Properties> ConfigureTopic(rd_kafka_t* client, const std::string& topic,
                                          const Properties& needed) {
  absl::StatusOr<Description> description = Describe(client, topic);
  RETURN_IF_ERROR(Within("cannot read the settings of the topic " + topic + " (DescribeConfigs)",
                         description.status()));
  auto& [all, own] = *description;
  for (const auto& [name, value] : needed) {
    if (!all.contains(name) || all[name] == value) continue;
    all[name] = own[name] = value;
    RETURN_IF_ERROR(Within(absl::StrCat("the topic ", topic, " needs ", name, "=", value,
                                        ". Set that, or allow AlterConfigs"),
                           Alter(client, topic, own)));
    spdlog::info("set {}={} on the Kafka topic {}", name, value, topic);
  }
  return all;
}

absl::StatusOr<Span> SpanOf(rd_kafka_t* client, const std::string& topic) {
  ASSIGN_OR_RETURN(const int64_t begin, OffsetOf(client, topic, RD_KAFKA_OFFSET_BEGINNING));
  ASSIGN_OR_RETURN(const int64_t end, OffsetOf(client, topic, RD_KAFKA_OFFSET_END));
  if (begin < 0 || end < begin) return ToStatus(RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE);
  return Span{static_cast<uint64_t>(begin), static_cast<uint64_t>(end)};
}

}  // namespace longtail::kafka
