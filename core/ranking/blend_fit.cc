#include "core/ranking/blend_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/kernels.h"
#include "core/base/random.h"
#include "core/ranking/signals.h"

namespace longtail {
namespace {

constexpr size_t kFewestLessons = 50;
constexpr size_t kBatch = 16;
constexpr size_t kEpochs = 5;
constexpr size_t kUsualSteps = 2000;
constexpr float kRate = 0.01F;
constexpr float kPriorLessons = 2000;
constexpr size_t kUnits = Blend::kUnits;

// A user with many answers teaches more than a user with one, but not in proportion.
float Weight(const Lesson& lesson) { return std::sqrt(static_cast<float>(lesson.answers)); }

std::vector<float> LogShares(const Blend& blend, const Lesson& lesson, Matrix& units) {
  std::vector<float> scores = blend.Score(lesson.signals, units);
  AddScaled(1, lesson.offsets, scores);
  ToLogShares(scores);
  return scores;
}

double Loss(const Blend& blend, std::span<const Lesson> lessons) {
  double loss = 0;
  Matrix units;
  for (const Lesson& lesson : lessons) {
    const std::vector<float> shares = LogShares(blend, lesson, units);
    for (size_t c = 0; c < lesson.answers; ++c) {
      loss -= Weight(lesson) * shares[c] / static_cast<float>(lesson.answers);
    }
  }
  return loss;
}

void AddGradient(const Blend& blend, const Lesson& lesson, Blend& gradient) {
  Matrix units;
  const std::vector<float> shares = LogShares(blend, lesson, units);
  const float weight = Weight(lesson);
  std::array<float, kUnits> output{};
  std::ranges::copy(blend.output, output.begin());
  for (size_t c = 0; c < shares.size(); ++c) {
    const float target = c < lesson.answers ? 1 / static_cast<float>(lesson.answers) : 0;
    const float error = weight * (std::exp(std::max(shares[c], -30.0F)) - target);
    AddScaled(error, units[c], gradient.output);
    float* row = units[c].data();  // From activations to the loss's slope in them.
    for (size_t unit = 0; unit < kUnits; ++unit) row[unit] = row[unit] != 0 ? output[unit] : 0;
    row[0] = output[0];
    for (size_t unit = 0; unit < kUnits; ++unit) row[unit] *= error;
  }
  Matrix input(kSignals, kUnits);
  MultiplyTransposed(lesson.signals, units, input);
  AddScaled(1, input.values(), gradient.input.values());
}

// Adam, with weight decay towards where the parameters belong when the data says nothing.
class Adam {
 public:
  explicit Adam(size_t size) : mean_(size), square_(size) {}

  void Step(std::span<float> values, std::span<const float> gradient, std::span<const float> home,
            float rate, float decay) {
    ++steps_;
    const float correction = std::sqrt(1 - std::pow(0.99F, steps_)) / (1 - std::pow(0.9F, steps_));
    for (size_t i = 0; i < values.size(); ++i) {
      const float slope = std::abs(gradient[i]) < 1e-12F ? 1e-12F : gradient[i];  // No denormals.
      mean_[i] += 0.1F * (slope - mean_[i]);
      square_[i] += 0.01F * ((slope * slope) - square_[i]);
      values[i] -= rate * ((correction * mean_[i] / (std::sqrt(square_[i]) + 1e-4F)) +
                           (decay * (values[i] - home[i])));
    }
  }

 private:
  std::vector<float> mean_;
  std::vector<float> square_;
  float steps_ = 0;
};

// Centres the signals in place, and zeroes any that hardly varies: its weights then stay at the
// prior's, rather than at whatever noise would make of them. Returns the means.
std::vector<float> Center(std::vector<Lesson>& lessons, std::array<bool, kSignals>& varies) {
  std::vector<double> sum(kSignals);
  std::vector<double> squares(kSignals);
  double rows = 0;
  for (const Lesson& lesson : lessons) {
    for (size_t c = 0; c < lesson.signals.rows(); ++c, ++rows) {
      for (size_t s = 0; s < kSignals; ++s) {
        sum[s] += lesson.signals[c][s];
        squares[s] += lesson.signals[c][s] * lesson.signals[c][s];
      }
    }
  }
  std::vector<float> means(kSignals);
  varies[kConstant] = true;
  for (size_t s = kConstant + 1; s < kSignals; ++s) {
    means[s] = static_cast<float>(sum[s] / rows);
    varies[s] = (squares[s] / rows) - (sum[s] / rows * sum[s] / rows) > 1e-3;
  }
  for (Lesson& lesson : lessons) {
    for (size_t c = 0; c < lesson.signals.rows(); ++c) {
      const std::span<float> row = lesson.signals[c];
      for (size_t s = 0; s < kSignals; ++s) row[s] = varies[s] ? row[s] - means[s] : 0;
    }
  }
  return means;
}

Blend RandomStart(const std::array<bool, kSignals>& varies, Random& random) {
  Blend blend = Blend::Prior();
  for (size_t unit = 1; unit < kUnits; ++unit) {
    blend.output[unit] = unit % 2 == 0 ? 0.05F : -0.05F;
    for (size_t s = 0; s < kSignals; ++s) {
      blend.input[s][unit] = varies[s] ? static_cast<float>(0.3 * random.Normal()) : 0;
    }
  }
  return blend;
}

}  // namespace

std::optional<Blend> FitBlend(std::vector<Lesson> lessons, uint64_t seed,
                              const std::stop_token& stop) {
  if (lessons.size() < kFewestLessons) return std::nullopt;
  Random random(seed);
  std::array<bool, kSignals> varies{};
  const std::vector<float> means = Center(lessons, varies);
  const auto kept_back = std::ranges::partition(
      lessons, [&](const Lesson& lesson) { return Mix(seed + Raw(lesson.user)) % 10 != 0; });
  std::vector<size_t> order(lessons.size() - kept_back.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.empty()) return std::nullopt;

  // The fewer the lessons, the harder the weights are held to the prior.
  const float decay = std::min(kPriorLessons / static_cast<float>(order.size()), 20.0F);
  const size_t steps =
      std::max(kEpochs * order.size() / kBatch, std::min(kUsualSteps, 2 * order.size()));
  const Blend& prior = Blend::Prior();
  Blend blend = RandomStart(varies, random);
  Adam input(blend.input.values().size());
  Adam output(kUnits);
  size_t next = order.size();
  for (size_t step = 0; step < steps && !stop.stop_requested(); ++step) {
    Blend gradient{Matrix(kSignals, kUnits), std::vector<float>(kUnits)};
    for (size_t i = 0; i < kBatch; ++i) {
      if (next == order.size()) {
        random.Shuffle(order);
        next = 0;
      }
      AddGradient(blend, lessons[order[next++]], gradient);
    }
    const float rate = kRate * (1 - (static_cast<float>(step) / static_cast<float>(steps)));
    input.Step(blend.input.values(), gradient.input.values(), prior.input.values(), rate, decay);
    output.Step(blend.output, gradient.output, prior.output, rate, decay);
  }
  // Those kept back may be few, so only a clear loss counts. Written so that a NaN fails too.
  if (!(Loss(blend, kept_back) <= 1.05 * Loss(prior, kept_back))) return std::nullopt;

  for (size_t s = kConstant + 1; s < kSignals; ++s) {
    AddScaled(-means[s], blend.input[s], blend.input[kConstant]);
  }
  return blend;
}

}  // namespace longtail
