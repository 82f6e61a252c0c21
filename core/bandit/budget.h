#pragma once

namespace longtail {

// Finds the price of exposure at which lists give up a chosen share of their expected reward.
struct Budget {
  // `greedy` is what the best list was expected to earn, and `served` what the served one was.
  void Spend(double share, double greedy, double served);

  // μ, in units of the greedy list's expected reward for each slot.
  double Price() const;

  // Exploration is paid for out of the budget too, so it shrinks once the price is near nothing.
  double Exploration() const;

  // The share of expected reward that recent lists gave up.
  double Cost() const { return mean_greedy > 0 ? mean_loss / mean_greedy : 0; }

  double log_price = -0.7;
  double mean_greedy = 0;
  double mean_loss = 0;
  double lists = 0;
};

}  // namespace longtail
