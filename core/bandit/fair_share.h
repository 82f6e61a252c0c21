#pragma once

#include <array>
#include <cstdint>

namespace longtail {

// Keeps any one visitor, such as a bot, from supplying much of what a scenario learns. The limit is
// relative to other visitors, so a scenario with a single visitor still learns.
struct FairShare {
  // Counts a request, and says whether its visitor is still within their share.
  bool Admit(uint64_t visitor_hash);

  // Works out `total` and `visitors` from `requests`.
  void Recount();

  std::array<uint16_t, 4096> requests{};  // By hashed visitor; halved from time to time.
  uint32_t total = 0;
  uint32_t visitors = 0;
};

}  // namespace longtail
