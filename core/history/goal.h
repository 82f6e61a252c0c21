#pragma once

#include "core/history/histories.h"

// What a log says that its site is for. A few events, or many on a few items (a news site's
// subscriptions), change neither answer.
namespace longtail {

// The weakest behaviour that uses an item up: a purchase (or else a cart) where the items are sold,
// and otherwise a view.
Behavior Consuming(const Histories& histories);

// What lists aim for: purchases or carts where the items are sold and there are enough of those to
// learn from, and otherwise the strongest of the usual ways in which people take an item.
Behavior Goal(const Histories& histories);

}  // namespace longtail
