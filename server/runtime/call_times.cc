#include "server/runtime/call_times.h"

#include <prometheus/histogram.h>

#include "core/base/unique.h"
#include "longtail/v1/admin.pb.h"

namespace longtail {
namespace {

constexpr std::array kBounds = {25e-6, 50e-6, 1e-4, 15e-5, 2e-4, 3e-4, 5e-4, 75e-5, 1e-3, 2e-3,
                                3e-3,  5e-3,  0.01, 0.025, 0.05, 0.1,  0.25, 1.0,   5.0,  30.0};

}  // namespace

CallTimes::CallTimes() : id_(UniqueId()) {}

void CallTimes::Observe(std::string_view method, absl::StatusCode code, Clock::time_point start) {
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  {
    const auto histograms = histograms_.Read();
    const auto found = histograms->find({method, code});
    if (found != histograms->end()) return found->second->Observe(seconds);
  }
  auto fresh = std::make_shared<prometheus::Histogram>(std::vector(kBounds.begin(), kBounds.end()));
  histograms_.Write()->emplace(Key{method, code}, std::move(fresh)).first->second->Observe(seconds);
}

std::vector<prometheus::ClientMetric> CallTimes::Collect() const {
  std::vector<prometheus::ClientMetric> metrics;
  const auto histograms = histograms_.Read();
  for (const auto& [key, histogram] : *histograms) {
    metrics.emplace_back(histogram->Collect()).label = {
        {"method", std::string(key.first)}, {"code", absl::StatusCodeToString(key.second)}};
  }
  return metrics;
}

void CallTimes::Write(v1::ServerStats& stats) const {
  stats.set_id(id_);
  stats.mutable_latency_bounds_seconds()->Assign(kBounds.begin(), kBounds.end());
  stats.mutable_latency_counts()->Resize(kBounds.size() + 1, 0);
  const auto histograms = histograms_.Read();
  for (const auto& [key, histogram] : *histograms) {
    const prometheus::ClientMetric::Histogram counts = histogram->Collect().histogram;
    const auto calls = static_cast<int64_t>(counts.sample_count);
    stats.set_calls(stats.calls() + calls);
    if (key.second != absl::StatusCode::kOk) stats.set_failed_calls(stats.failed_calls() + calls);
    if (key.first != "Recommend") continue;
    uint64_t below = 0;
    for (int i = 0; i < stats.latency_counts_size(); ++i) {
      const uint64_t up_to = counts.bucket[i].cumulative_count;
      stats.set_latency_counts(
          i, stats.latency_counts(i) + static_cast<int64_t>(up_to - std::exchange(below, up_to)));
    }
  }
}

}  // namespace longtail
