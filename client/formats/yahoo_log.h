#pragma once

#include "client/formats/decision_log.h"
#include "formats/lines.h"

namespace longtail {

// Lines of `TIME ARTICLE CLICK |user FEATURES |ARTICLE FEATURES |…`, logged uniformly at random.
// A feature is `index:value` (R6A), or an index that is set (R6B).
std::unique_ptr<DecisionLog> OpenYahooLog(std::unique_ptr<Lines> lines);

}  // namespace longtail
