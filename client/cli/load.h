#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cpp/client.h"

namespace longtail {

// Durations, in buckets 1% wide.
class Latencies {
 public:
  void Add(double seconds);

  uint64_t count() const { return count_; }
  double QuantileMs(double share) const;

 private:
  std::array<uint64_t, 2400> buckets_{};
  uint64_t count_ = 0;
};

struct LoadResult {
  double seconds = 0;
  Latencies recommend;  // Of the calls that succeeded.
  Latencies feedback;
  std::map<std::string, uint64_t> failures;  // By status code.
  std::string first_failure;
};

// Calls Recommend and Feedback for users drawn at random, with no retries. At a set rate, a call's
// time counts from when it was due, so a stall is charged for every call that it held up.
absl::StatusOr<LoadResult> RunLoad(const ClientOptions& options, const BenchFlags& flags,
                                   const v1::RecommendRequest& request,
                                   const std::vector<std::string>& users);

}  // namespace longtail
