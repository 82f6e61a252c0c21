#pragma once

#include "core/engine/ledger.h"
#include "core/engine/tenant.h"

// The part of Fold that teaches a scenario: what was shown, and what that earned.
namespace longtail {

// Takes in a decision, whose round lacks only its context. Its showings count now, unless they are
// to count on their impressions.
void LearnDecision(Tenant& tenant, Scenario& scenario, KeptDecision& kept);

// Credits an event to the showing at `position`. Returns whether `kept` changed.
bool CreditShowing(Tenant& tenant, Scenario& scenario, KeptDecision& kept, uint32_t position,
                   const Event& event, const LogPoint& at);

}  // namespace longtail
