#pragma once

#include <memory>

#include "core/eval/player.h"

namespace longtail {

// The policies that have no model: random, fixed and trending.
std::unique_ptr<Player> MakePlainPlayer(Spec& spec, uint64_t seed);

}  // namespace longtail
