#pragma once

#include <optional>

#include "core/history/behavior.h"
#include "core/history/histories.h"

// How much each behaviour says about a user's liking for an item.
namespace longtail {

using BehaviorWeights = PerBehavior<double>;

// Order relation (G1) weights over the behaviours in use, summing to 1. Neighbours in the order
// have the paper's ratios: purchase/cart 1.2, cart/favorite 1.4, favorite/cart_remove −1.2.
BehaviorWeights OrderWeights(const PerBehavior<bool>& used);

// Entropy weights, summing to 1: a behaviour that few users do tells users apart, and weighs more.
// A behaviour that all users do equally often has weight 0.
BehaviorWeights EntropyWeights(const Histories& histories, const PerBehavior<bool>& used);

// w ∝ e·g with Σ|w| = 1, or g itself if a behaviour in use has no entropy weight.
BehaviorWeights CombineWeights(const BehaviorWeights& entropy, const BehaviorWeights& order);

// The combined weights made safe to serve, scaled so that the strongest behaviour in use has 1.
// Entropy favours whatever is rare, so each weight is held to the G1 order, and no negative
// behaviour but a dislike outweighs a purchase. Behaviours not yet seen get their G1 share.
BehaviorWeights ServedWeights(const Histories& histories);

// Each of the above, over the behaviours that a log uses.
struct DerivedWeights {
  BehaviorWeights entropy;
  BehaviorWeights order;
  BehaviorWeights combined;
  BehaviorWeights served;
};
DerivedWeights DeriveWeights(const Histories& histories);

PerBehavior<bool> UsedBehaviors(const Histories& histories);

}  // namespace longtail
