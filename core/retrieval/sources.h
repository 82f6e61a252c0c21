#pragma once

#include <memory>

#include "core/history/profile.h"
#include "core/retrieval/embeddings.h"
#include "core/retrieval/neighbors.h"
#include "core/retrieval/traits.h"
#include "core/retrieval/trends.h"

namespace longtail {

// What training has learned about the items. Any part may know fewer items than the catalogue
// has by now. Copies share the large parts, none of which is ever null.
struct Sources {
  Confidence confidence{.weights = ServedWeights({})};
  Behavior goal = Behavior::kPurchase;
  std::shared_ptr<const Embeddings> embeddings = std::make_shared<Embeddings>(Matrix());
  bool browses = false;  // Whether weaker signs of interest outnumber goal events.
  Neighbors neighbors;
  Neighbors baskets;
  std::shared_ptr<const Trends> trends = std::make_shared<Trends>();
  std::shared_ptr<const Traits> traits = std::make_shared<Traits>();
};

}  // namespace longtail
