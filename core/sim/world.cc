#include "core/sim/world.h"

#include <cmath>

namespace longtail {

ItemIndex DrawByChance(const std::vector<ScoredItem>& chances, Random& random) {
  double total = 0;
  for (const ScoredItem& offer : chances) total += offer.score;
  double left = total * random.Uniform();
  for (const ScoredItem& offer : chances) {
    left -= offer.score;
    if (left < 0) return offer.item;
  }
  return chances.back().item;
}

std::vector<float> OneHot(size_t category, size_t count) {
  std::vector<float> x(count + 1);
  x[0] = x[category + 1] = std::sqrt(0.5F);
  return x;
}

}  // namespace longtail
