#pragma once

#include <memory>

#include "core/eval/player.h"

namespace longtail {

// Plays by calling Longtail as an app would. Items and users go by their indices.
std::unique_ptr<Player> MakeServedPlayer(Spec& spec, std::unique_ptr<Service> service);

}  // namespace longtail
