#pragma once

#include "server/kafka/kafka.h"

namespace longtail::kafka {

// Creates a topic of one partition with these settings, unless it exists. It has three copies where
// there are that many brokers, of which two must take each write. Returns its partitions.
absl::StatusOr<int> EnsureTopic(rd_kafka_t* client, const std::string& topic, Properties settings);

// Gives a topic these settings unless it has them, and keeps its others. Returns all that it then
// has.
absl::StatusOr<Properties> ConfigureTopic(rd_kafka_t* client, const std::string& topic,
                                          const Properties& needed);

// The offsets that a topic's first partition holds.
struct Span {
  uint64_t begin = 0;
  uint64_t end = 0;
};

absl::StatusOr<Span> SpanOf(rd_kafka_t* client, const std::string& topic);

}  // namespace longtail::kafka
