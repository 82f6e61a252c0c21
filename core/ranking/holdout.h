#pragma once

#include <functional>
#include <vector>

#include "core/base/random.h"
#include "core/history/histories.h"

namespace longtail {

// What one user did up to a moment, and the items with which they then reached the goal.
struct Question {
  UserIndex user{};
  std::vector<Action> history;
  Micros now = 0;
  std::vector<ItemIndex> answers;  // Sorted and distinct.
};

// Part of a log, and questions whose answers are not in that part.
struct Holdout {
  Histories visible;
  std::vector<Question> questions;
};

// Calls `visit` with each holdout of a log. Each one shows all that the one before showed, so a
// model can carry on training from one to the next without having seen an answer.
//
// A log with times is cut at a few late moments. A log without them (all its events arrived within
// hours) hides one goal event of each user instead.
void ForEachHoldout(const Histories& log, Behavior goal, Random& random,
                    const std::function<void(const Holdout&)>& visit);

}  // namespace longtail
