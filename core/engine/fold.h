#pragma once

#include "absl/status/statusor.h"
#include "core/engine/ledger.h"
#include "core/engine/records.h"
#include "core/engine/tenant.h"

namespace longtail {

// Applies the log's next record to its tenant's facts. The result depends only on the records so
// far. One thread at a time may fold, while any number read.
//
// INVALID_ARGUMENT means that the record met a limit and changed nothing. Any other error is the
// ledger's, and leaves the record half applied: folding must stop.
absl::StatusOr<Outcome> Fold(Record record, Tenants& tenants, Ledger& ledger);

}  // namespace longtail
