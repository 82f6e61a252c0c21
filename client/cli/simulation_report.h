#pragma once

#include <vector>

#include "client/cli/study.h"
#include "core/sim/simulation.h"

namespace longtail {

// One entrant's checkpoints, for each seed.
using Careers = std::vector<std::vector<Checkpoint>>;

// Adds the final figures, the curves over time, and the frontier of reward against Gini.
void ReportSimulation(const std::vector<Entrant>& entrants, const std::vector<Careers>& results,
                      Report& report, Json& json);

}  // namespace longtail
