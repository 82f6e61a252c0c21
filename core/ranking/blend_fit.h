#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/base/ids.h"
#include "core/base/matrix.h"
#include "core/ranking/blend.h"

namespace longtail {

// One user's candidates, of which the first `answers` are what the user went on to choose.
struct Lesson {
  Matrix signals;
  std::vector<float> offsets;  // ln of how many candidates each row stands for.
  size_t answers = 0;
  UserIndex user{};
};

// The blend that makes the answers likeliest under a softmax over each lesson, starting from the
// prior. Returns nothing if the lessons are too few, or it does worse than the prior on those
// kept back from the fit.
std::optional<Blend> FitBlend(std::vector<Lesson> lessons, uint64_t seed,
                              const std::stop_token& stop);

}  // namespace longtail
