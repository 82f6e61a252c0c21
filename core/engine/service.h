#pragma once

#include "absl/status/statusor.h"
#include "core/engine/query.h"
#include "core/engine/records.h"

namespace longtail {

// One tenant of Longtail as its callers see it, in this process or on a server. `now` is the
// caller's clock; a server goes by its own.
class Service {
 public:
  virtual ~Service() = default;

  // The decision has its id and its slots at least.
  virtual absl::StatusOr<Decision> Recommend(const Query& query, Micros now) = 0;
  virtual absl::Status Apply(Change change, Micros now) = 0;
};

}  // namespace longtail
