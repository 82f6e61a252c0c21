#include "proto/convert/filters.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/base/status.h"
#include "core/engine/validation.h"

namespace longtail {
namespace {

absl::StatusOr<Filter> ReadRange(const v1::Filter::Range& range) {
  RETURN_IF_ERROR(CheckId("attribute", range.attribute()));
  for (const double bound : {range.min(), range.max(), range.above(), range.below()}) {
    if (std::isnan(bound)) return Invalid("a bound of the range on ", range.attribute(), " is NaN");
  }
  Filter filter{.kind = Filter::Kind::kRange, .attribute = range.attribute()};
  if (range.has_min()) filter.least = range.min();
  if (range.has_max()) filter.most = range.max();
  if (range.has_above()) {
    filter.least = std::max(filter.least, std::nextafter(range.above(), INFINITY));
  }
  if (range.has_below()) {
    filter.most = std::min(filter.most, std::nextafter(range.below(), -INFINITY));
  }
  return filter;
}

}  // namespace

absl::StatusOr<Filter> FilterReader::Read(const v1::Filter& message, size_t depth) {
  if (++parts_ > limits::kFilterParts || depth > limits::kDepth) {
    return Invalid("there are over ", limits::kFilterParts, " parts or ", limits::kDepth,
                   " levels");
  }
  switch (message.kind_case()) {
    case v1::Filter::kEquals: {
      ASSIGN_OR_RETURN(Filter filter, AnyValue(message.equals().attribute(), {}, {}));
      RETURN_IF_ERROR(AddValue(message.equals().value(), filter));
      return filter;
    }
    case v1::Filter::kOneOf:
    case v1::Filter::kHasAny: {
      const v1::Filter::Values& any = message.has_one_of() ? message.one_of() : message.has_any();
      return AnyValue(any.attribute(), any.values().begin(), any.values().end());
    }
    case v1::Filter::kHasAll: {
      const v1::Filter::Values& all = message.has_all();
      Filter filter;
      for (auto value = all.values().begin(); value != all.values().end(); ++value) {
        ASSIGN_OR_RETURN(filter.parts.emplace_back(), AnyValue(all.attribute(), value, value + 1));
      }
      return filter;
    }
    case v1::Filter::kRange:
      return ReadRange(message.range());
    case v1::Filter::kAllOf:
      return ReadGroup(Filter::Kind::kAllOf, message.all_of(), depth);
    case v1::Filter::kAnyOf:
      return ReadGroup(Filter::Kind::kAnyOf, message.any_of(), depth);
    case v1::Filter::kNegation: {
      ASSIGN_OR_RETURN(Filter part, Read(message.negation(), depth + 1));
      return Filter{.kind = Filter::Kind::kNoneOf, .parts = {std::move(part)}};
    }
    case v1::Filter::KIND_NOT_SET:
      break;
  }
  return Invalid("a part has no condition");
}

absl::StatusOr<Filter> FilterReader::AnyValue(const std::string& attribute,
                                              Values::const_iterator first,
                                              Values::const_iterator last) {
  RETURN_IF_ERROR(CheckId("attribute", attribute));
  Filter filter{.kind = Filter::Kind::kAnyValue, .attribute = attribute};
  for (; first != last; ++first) RETURN_IF_ERROR(AddValue(*first, filter));
  std::ranges::sort(filter.values);
  filter.values.erase(std::ranges::unique(filter.values).begin(), filter.values.end());
  return filter;
}

absl::Status FilterReader::AddValue(const google::protobuf::Value& value, Filter& filter) {
  if (++values_ > limits::kFilterValues) {
    return Invalid("there are over ", limits::kFilterValues, " values");
  }
  if (value.has_string_value()) {
    filter.values.emplace_back(value.string_value());
  } else if (value.has_bool_value()) {
    filter.values.emplace_back(value.bool_value());
  } else if (value.has_number_value() && std::isfinite(value.number_value())) {
    filter.values.emplace_back(value.number_value());
  } else {
    return Invalid("a value for ", filter.attribute,
                   " is not a string, a finite number or a boolean");
  }
  return absl::OkStatus();
}

absl::StatusOr<Filter> FilterReader::ReadGroup(Filter::Kind kind, const v1::Filter::Group& group,
                                               size_t depth) {
  Filter filter{.kind = kind};
  for (const v1::Filter& part : group.filters()) {
    ASSIGN_OR_RETURN(filter.parts.emplace_back(), Read(part, depth + 1));
  }
  return filter;
}

}  // namespace longtail
