#pragma once

#include <memory>

#include "client/cli/commands.h"
#include "core/engine/service.h"

namespace longtail {

// A name for a tenant of made-up data.
std::string ScratchTenant(const std::string& purpose);

// A tenant on the server for a simulation to play in. It is a new one, named after `purpose`, so
// that made-up events never mix with real ones.
struct Playground {
  std::string tenant;
  std::unique_ptr<Service> service;
};
Playground OpenPlayground(const Common& common, const std::string& purpose);

}  // namespace longtail
