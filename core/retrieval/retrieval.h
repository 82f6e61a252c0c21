#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/base/item_set.h"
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

  // Moves a few hundred promising items from `eligible` to the end of `candidates`: at least
  // `count` in all, if there are that many.
  void Collect(size_t count, ItemSet& eligible, std::vector<ItemIndex>& candidates) const;

  // The item's place in the profile, or null if the user has not touched it.
  const Affinity* Own(ItemIndex item) const;
  Company CompanyOf(ItemIndex item) const;
  float EmbeddingScore(ItemIndex item) const;
  float TraitAffinity(ItemIndex item) const;

  const Sources& sources() const { return sources_; }
  const Profile& profile() const { return profile_; }

 private:
  struct Scratch;

  void GatherCompany();
  void GatherTraits();

  const Sources& sources_;
  const Profile& profile_;
  Scratch& scratch_;
  std::vector<float> vector_;
};

}  // namespace longtail
