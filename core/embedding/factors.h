#pragma once

#include <span>
#include <vector>

#include "core/base/ids.h"
#include "core/base/matrix.h"
#include "core/base/random.h"

namespace longtail {

// The model x_ui = W_u·H_i + b_i.
struct Factors {
  explicit Factors(size_t count) : count(count), users(0, count), items(0, count) {}

  // Adds small random vectors until there are this many users and items.
  void Grow(size_t user_count, size_t item_count, Random& random);

  // Leaves nothing of what was learned about the item.
  void Clear(ItemIndex item);

  float Score(UserIndex user, ItemIndex item) const;

  size_t count;
  Matrix users;               // W
  Matrix items;               // H
  std::vector<float> biases;  // b
};

// One EBPRC sample. The four items need not be distinct; p == q makes it a plain BPR step.
struct Step {
  UserIndex user{};
  ItemIndex i{};  // Liked.
  ItemIndex j{};  // Untouched.
  ItemIndex p{};  // Touched, with more confidence than q.
  ItemIndex q{};
};

struct StepRule {
  float lambda = 0.3F;
  float learning_rate = 0.05F;
  float l2 = 0.01F;
};

// So many steps take their sizes from the same factors, which lets the processor overlap them.
inline constexpr size_t kStepsTogether = 8;

// For each step in turn, descends ln(1 + exp(−z)) + l2/2·‖parameters of the step‖², where
// z = λ·(x_up − x_uq) + (1 − λ)·(x_ui − x_uj).
void Descend(std::span<const Step> steps, const StepRule& rule, Factors& factors);

}  // namespace longtail
