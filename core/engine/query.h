#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/attributes.h"
#include "core/engine/settings.h"
#include "core/history/users.h"

namespace longtail {

// A request for a list.
struct Query {
  Visitor visitor;
  size_t count = 10;
  std::string scenario{kDefaultName};
  Attributes context;
  std::vector<std::string> candidate_ids;
  std::vector<double> candidate_scores;  // None, or one for each id.
  std::vector<std::string> exclude_ids;
  std::optional<bool> allow_repeats;
  std::optional<Policy> policy;
  bool dry_run = false;
  std::string recommendation_id;  // The caller's own, if any.
};

}  // namespace longtail
