// Runs a fuzz target on its seeds and on a fixed set of their mutations. Given a folder, it writes
// the seeds there instead, for libFuzzer to start from.

#include <fstream>

#include "core/base/random.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char** argv) {
  const std::vector<std::string> seeds = longtail::FuzzSeeds();
  if (argc > 1) {
    for (size_t i = 0; i < seeds.size(); ++i) {
      std::ofstream(argv[1] + ("/" + std::to_string(i))) << seeds[i];
    }
    return 0;
  }
  longtail::Random random(1);
  for (size_t round = 0; round < 5000; ++round) {
    std::string input = seeds[round % seeds.size()];
    for (size_t edits = round < seeds.size() ? 0 : 1 + random.Below(3); edits > 0 && !input.empty();
         --edits) {
      const size_t place = random.Below(input.size());
      const std::string& other = seeds[random.Below(seeds.size())];
      input.replace(place, random.Below(3),
                    random.Chance(0.5)
                        ? std::string(1, static_cast<char>(random.Next()))
                        : other.substr(random.Below(other.size()), random.Below(12)));
    }
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  }
}
