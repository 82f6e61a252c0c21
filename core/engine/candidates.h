#pragma once

#include <string_view>
#include <vector>

#include "core/base/random.h"
#include "core/engine/brief.h"
#include "core/retrieval/retrieval.h"

namespace longtail {

// The items that a request ranks. The lists for each item may be shorter than `items`, or empty.
struct Candidates : Haul {
  // An id that the tenant has not seen has an index from kUnknown on, which no table holds.
  static constexpr uint32_t kUnknown = 1U << 31;

  // What an item's expected reward is multiplied by, for boosts and rests.
  float Weight(size_t c) const { return c < weights.size() ? weights[c] : 1; }

  size_t open = 0;  // Only this many can be shown. Any others are there to be compared with.
  std::vector<float> weights;
  std::vector<float> log_scores;  // The caller's own.
  Rows<uint32_t> traits;          // Of the attributes that the request gave.
  Rows<uint64_t> groups;          // Each item's values of the capped attribute.
  // New stock that nobody has taken yet, by its places among the items, and how much of that the
  // list may have beyond what the greedy list does.
  struct NewItem {
    uint32_t place = 0;
    bool suits = false;  // The visitor.
  };
  std::vector<NewItem> new_items;
  size_t new_slots = 0;
  std::vector<std::string_view> unknown_ids;  // They point into the query.
};

// The caller's own candidates, in their order, less those that a rule leaves out.
Candidates OfferedCandidates(const Tenant& tenant, const Brief& brief);

// A few hundred eligible items, and enough to fill the list if there are that many. `explorer`
// draws the rarely shown ones, without which MOOB would never see the tail.
Candidates RetrieveCandidates(const Tenant& tenant, const Brief& brief, const Retrieval& retrieval,
                              Random& explorer);

// The distinct values that an item has for the cap's attribute.
std::vector<uint64_t> GroupsOf(const Attributes& attributes, const Cap& cap);

// Multiplies the weights of the candidates for which `applies(c)` holds.
template <typename Applies>
void Reweigh(Candidates& candidates, double factor, Applies applies) {
  candidates.weights.resize(candidates.items.size(), 1);
  for (size_t c = 0; c < candidates.items.size(); ++c) {
    if (applies(c)) {
      candidates.weights[c] =
          std::clamp(candidates.weights[c] * static_cast<float>(factor), 1e-9F, 1e9F);
    }
  }
}

}  // namespace longtail
