#include "core/bandit/fair_share.h"

namespace longtail {

bool FairShare::Admit(uint64_t visitor_hash) {
  constexpr uint32_t kMemory = 16'384;
  constexpr uint32_t kTimesTheMean = 10;
  if (total == kMemory) {
    for (uint16_t& count : requests) count /= 2;
    Recount();
  }
  uint16_t& count = requests[visitor_hash % requests.size()];
  visitors += count++ == 0 ? 1 : 0;
  ++total;
  return count * visitors <= kTimesTheMean * total;
}

void FairShare::Recount() {
  total = visitors = 0;
  for (const uint16_t count : requests) {
    total += count;
    visitors += count > 0 ? 1 : 0;
  }
}

}  // namespace longtail
