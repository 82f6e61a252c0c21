#pragma once

#include <memory>

#include "client/cli/commands.h"
#include "client/cpp/client.h"
#include "core/engine/service.h"

namespace longtail {

Client Connect(const Common& common);

// A tenant on the server for a simulation to play in. It is a new one, named after `purpose`, so
// that made-up events never mix with real ones.
struct Playground {
  std::string tenant;
  std::unique_ptr<Service> service;
};
Playground OpenPlayground(const Common& common, const std::string& purpose);

}  // namespace longtail
