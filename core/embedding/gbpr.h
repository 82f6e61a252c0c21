#pragma once

#include "core/embedding/factors.h"
#include "core/embedding/preferences.h"

namespace longtail {

struct GbprOptions {
  float rho = 0.8F;  // The group's share in the preference.
  size_t group = 3;
};

// One step of GBPR (Pan and Chen, 2013), which is BPR with x_ui replaced by
// ρ·mean(x_vi for v in the group) + (1 − ρ)·x_ui. The group likes i, and its first member is u.
void DescendGroup(std::span<const UserIndex> group, ItemIndex i, ItemIndex j, float rho,
                  const StepRule& rule, Factors& factors);

// Each epoch takes as many steps as there are liked pairs.
void TrainGbpr(const Preferences& preferences, const GbprOptions& options, const StepRule& rule,
               size_t epochs, Random& random, Factors& factors);

}  // namespace longtail
