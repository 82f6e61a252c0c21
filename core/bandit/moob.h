#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/bandit/quota.h"
#include "core/base/random.h"

// MOOB: choosing by upper confidence bound, and by what the choice does to the Gini index.
namespace longtail {

struct Offer {
  float bound = 0;     // k_a
  uint32_t shown = 0;  // c_a
  float rank = 0;      // rank(c_a) / n: showing it raises Gini in proportion to this.
};

// With a pool of 1 and no price, this is plain LinUCB.
struct MoobRule {
  size_t pool = 1;          // The paper's K: of the best this many, the least shown wins.
  float price = 0;          // μ: an offer is worth k_a − μ·rank.
  double random_share = 0;  // The chance that a slot is drawn at random from the shortlist.
  std::optional<Quota> quota;
  std::optional<uint32_t>
      guest;             // An offer that takes the last slot, unless it wins an earlier one.
  size_t shortlist = 0;  // How many of the best offers a random slot is drawn from.
};

inline constexpr size_t kPaperPool = 5;

struct Selection {
  struct Pick {
    uint32_t offer = 0;
    float propensity = 1;  // Of this offer in this slot, given the earlier slots.
  };

  std::vector<Pick> picks;
  std::vector<uint32_t> shortlist;  // Best first, picks included.
};

// Fills up to `count` slots one by one. Ties go to the earlier offer.
Selection Select(std::span<const Offer> offers, size_t count, const MoobRule& rule, Random& random);

}  // namespace longtail
