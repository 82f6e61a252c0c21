#pragma once

#include <cstddef>
#include <filesystem>

// For the server and the client. The engine has no threads.
namespace longtail {

// The cores that this process may run on, or its container's CPU limit, rounded up, if that is
// less. Tests give a `root` with a made-up /proc and /sys.
size_t UsableCores(const std::filesystem::path& root = "/");

}  // namespace longtail
