#pragma once

#include <cstdint>
#include <string>

// Randomness that differs from run to run, for the server and the client. The engine takes seeds.
namespace longtail {

uint64_t FreshBits();

// 128 random bits, as 32 hexadecimal digits.
std::string UniqueId();

}  // namespace longtail
