#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// What each fuzz target defines. libFuzzer drives it in a sanitized build, and mutate.cc otherwise.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace longtail {

// Valid inputs to start from.
std::vector<std::string> FuzzSeeds();

}  // namespace longtail
