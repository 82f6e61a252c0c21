#pragma once

#include <memory>
#include <optional>

#include "proto/wire/dial.h"
#include "server/kafka/kafka.h"
#include "server/log/log.h"
#include "server/store/state.h"

namespace longtail {

struct StartOptions {
  State::Options state;
  std::optional<kafka::Access> kafka;  // Unset for one node.
  std::string topic;
  Credentials peers;
  bool new_log = false;  // Whether data that followed a topic may leave it.
};

struct Started {
  std::unique_ptr<State> state;
  std::unique_ptr<Log> log;
};

// Brings a state up to date with its log: from the data directory, a backup left in it, or another
// replica. It waits for Kafka as long as that takes, and fails rather than skip or drop anything.
absl::StatusOr<Started> Start(StartOptions options);

}  // namespace longtail
