#pragma once

#include <memory>

#include "core/eval/player.h"

// The textbook policies, by the spec's name. Each reads its parameters from the spec.
namespace longtail {

// A ridge regression on the context for each item: moob, priced-moob, linucb, epsilon-greedy and
// thompson.
std::unique_ptr<Player> MakePerArmPlayer(Spec& spec, uint64_t seed);

// A ridge regression on the items' features, for everyone or for each user: linucb-one, linucb-ind
// and linucb-v.
std::unique_ptr<Player> MakeSharedPlayer(Spec& spec, uint64_t seed);

}  // namespace longtail
