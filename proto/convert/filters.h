#pragma once

#include "absl/status/statusor.h"
#include "core/catalog/filter.h"
#include "longtail/v1/filter.pb.h"

namespace longtail {

// Reads one request's filters, within the limits that they share.
class FilterReader {
 public:
  absl::StatusOr<Filter> Read(const v1::Filter& message, size_t depth = 1);

 private:
  using Values = google::protobuf::RepeatedPtrField<google::protobuf::Value>;

  absl::StatusOr<Filter> AnyValue(const std::string& attribute, Values::const_iterator first,
                                  Values::const_iterator last);
  absl::Status AddValue(const google::protobuf::Value& value, Filter& filter);
  absl::StatusOr<Filter> ReadGroup(Filter::Kind kind, const v1::Filter::Group& group, size_t depth);

  size_t parts_ = 0;
  size_t values_ = 0;
};

}  // namespace longtail
