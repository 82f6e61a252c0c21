#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "longtail/v1/recommender.pb.h"

namespace longtail {

// Gives ids to a file's events, so that importing it again adds nothing while rows that repeat in
// it all count. An id is a hash of what the event says, and of how often the file has said it. So
// the same rows get the same ids in another spelling, another order or an overlapping file.
//
// Memory is bounded: past so many distinct rows, a row's place in the file stands for that count.
class RowIds {
 public:
  explicit RowIds(size_t most_distinct = 1'800'000) : most_distinct_(most_distinct) {}

  std::string Next(const v1::Event& event);

 private:
  size_t most_distinct_;
  absl::flat_hash_map<uint64_t, uint64_t> seen_;
  uint64_t rows_ = 0;
};

}  // namespace longtail
