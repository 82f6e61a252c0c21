#pragma once

#include "client/formats/decision_log.h"

namespace longtail {

// A table with a row for each slot: item_id, propensity_score (or propensity) and click (or
// reward), and perhaps position, timestamp, user_id and user_feature_* columns. Every item that
// the file names is taken to be on offer in every row.
absl::StatusOr<std::unique_ptr<DecisionLog>> OpenOpenBanditLog(const FileOptions& options);

}  // namespace longtail
