#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/retrieval/haul.h"
#include "core/retrieval/sources.h"

namespace longtail {

// How strongly an item co-occurs with a history, weighing the history in four ways.
struct alignas(16) Company {
  float any = 0;     // Each liked item about alike.
  float goal = 0;    // Only the items that reached the goal.
  float recent = 0;  // By confidence and place in the history.
  float votes = 0;   // The number of liked items whose neighbour it is.
};

// One user's view of the items: what each source proposes, and what each says of any item.
// It borrows its arguments and this thread's scratch space, so a thread has one at a time.
class Retrieval {
 public:
  Retrieval(const Sources& sources, const Profile& profile);
  ~Retrieval();
  Retrieval(const Retrieval&) = delete;
  Retrieval& operator=(const Retrieval&) = delete;

  // Takes up to a few hundred promising items: at least `count`, if that many are eligible.
  void Collect(size_t count, Haul& haul) const;

  // The item's place in the profile, or null if the user has not touched it.
  const Affinity* Own(ItemIndex item) const {
    const size_t place = Raw(item) < scratch_.places.size() ? scratch_.places[Raw(item)] : 0;
    return place == 0 ? nullptr : &profile_.items[place - 1];
  }
  Company CompanyOf(ItemIndex item) const {
    return Raw(item) < scratch_.company.size() ? scratch_.company[Raw(item)] : Company{};
  }
  void PrefetchEmbedding(ItemIndex item) const;
  float EmbeddingScore(ItemIndex item) const;
  float TraitAffinity(ItemIndex item) const;
  // Whether the user likes its traits at least as much as people do at large, as far as is known.
  bool Suits(ItemIndex item) const;

  const Sources& sources() const { return sources_; }
  const Profile& profile() const { return profile_; }

 private:
  // Dense arrays that are all zero between uses, with lists of the entries to clear.
  struct Scratch {
    static Scratch& OfThisThread();

    std::vector<uint16_t> places;  // In the profile, from 1.
    std::vector<Company> company;
    std::vector<ItemIndex> met;
    size_t met_count = 0;
    std::vector<float> tastes;  // For each trait.
    std::vector<uint32_t> tasted;
  };

  void GatherCompany();
  void GatherTraits();

  const Sources& sources_;
  const Profile& profile_;
  Scratch& scratch_;
  std::vector<float> vector_;
};

}  // namespace longtail
