#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/base/guarded.h"

namespace prometheus {
class Histogram;
struct ClientMetric;
}  // namespace prometheus

namespace longtail {
namespace v1 {
class ServerStats;
}

// How long this process has taken over its calls, by method and outcome. Thread-safe.
class CallTimes {
 public:
  using Clock = std::chrono::steady_clock;

  CallTimes();

  // `method` must outlive this.
  void Observe(std::string_view method, absl::StatusCode code, Clock::time_point start);

  // A labelled histogram for each pair that has occurred.
  std::vector<prometheus::ClientMetric> Collect() const;

  void Write(v1::ServerStats& stats) const;

 private:
  using Key = std::pair<std::string_view, absl::StatusCode>;

  std::string id_;
  Guarded<std::map<Key, std::shared_ptr<prometheus::Histogram>>> histograms_;
};

}  // namespace longtail
