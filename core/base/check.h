#pragma once

#include <source_location>

namespace longtail {

[[noreturn, gnu::cold]] void FailCheck(const char* claim, const std::source_location& where);

// Stops the program with a message unless an invariant holds, in every build. It is for faults in
// our own code, which would otherwise corrupt memory; bad input gets a Status.
inline void Require(bool holds, const char* claim,
                    const std::source_location& where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    FailCheck(claim, where);
  }
}

}  // namespace longtail
