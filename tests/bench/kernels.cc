// Times the engine's inner loops on inputs that tests/bench/peer_speed.py writes, and gives their
// results back for it to judge. Files are raw arrays of 32-bit numbers.

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include "core/bandit/arms.h"
#include "core/embedding/ebprc.h"
#include "core/retrieval/embeddings.h"
#include "server/runtime/two_threads.h"

namespace longtail {
namespace {

using Clock = std::chrono::steady_clock;

template <typename T>
std::vector<T> ReadArray(const std::string& path) {
  std::vector<T> values(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream(path).read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

Matrix ReadMatrix(const std::string& path, size_t columns) {
  const std::vector<float> values = ReadArray<float>(path);
  Matrix matrix(values.size() / columns, columns);
  for (size_t row = 0; row < matrix.rows(); ++row) {
    std::copy_n(&values[row * columns], columns, matrix[row].begin());
  }
  return matrix;
}

template <typename T>
void WriteArray(const std::string& path, std::span<const T> values) {
  std::ofstream(path).write(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

void PrintSecondsEach(Clock::time_point start, size_t count) {
  std::cout << std::chrono::duration<double>(Clock::now() - start).count() / count << "\n";
}

// LinUCB over every arm, for each context. Writes the arms that it chose.
void TimeBandit(size_t dimensions) {
  const Matrix contexts = ReadMatrix("contexts", dimensions);
  const std::vector<float> rewards = ReadArray<float>("rewards");
  std::vector<ItemIndex> items(rewards.size() / contexts.rows());
  Arms arms;
  arms.Restore({.prior = {1, 1}});
  for (uint32_t arm = 0; arm < items.size(); ++arm) {
    arms.Observe(items[arm] = ItemIndex{arm}, contexts[0].first(dimensions), 0, 0);
  }
  std::vector<uint32_t> chosen(contexts.rows());
  const auto start = Clock::now();
  for (size_t round = 0; round < chosen.size(); ++round) {
    const auto x = contexts[round].first(dimensions);
    const std::vector<Arm::Estimate> estimates = arms.Predict(items, Context({x.begin(), x.end()}));
    const auto bound = [](const Arm::Estimate& own) {
      return own.mean + (0.5F * std::sqrt(own.variance));
    };
    chosen[round] = std::ranges::max_element(estimates, {}, bound) - estimates.begin();
    arms.Observe(items[chosen[round]], x, 1, rewards[(round * items.size()) + chosen[round]]);
  }
  PrintSecondsEach(start, chosen.size());
  WriteArray<uint32_t>("chosen", chosen);
}

// `pairs` has a user, an item and a confidence for each, sorted by user. Writes the factors.
void TimeDescent(float lambda, size_t epochs, size_t threads) {
  const std::vector<std::array<uint32_t, 3>> pairs = ReadArray<std::array<uint32_t, 3>>("pairs");
  std::vector<Profile> profiles(pairs.back()[0] + 1);
  uint32_t items = 0;
  for (const auto [user, item, confidence] : pairs) {
    profiles[user].items.push_back(
        {.item = ItemIndex{item}, .confidence = static_cast<float>(confidence)});
    items = std::max(items, item + 1);
  }
  Preferences preferences;
  for (const Profile& profile : profiles) preferences.Append(profile);
  Ebprc ebprc({.factors = 64,
               .rule = {.lambda = lambda},
               .run_both = threads > 1 ? RunBoth(RunOnTwoThreads) : nullptr});
  ebprc.Grow(profiles.size(), items);
  const auto start = Clock::now();
  ebprc.Train(preferences, epochs);
  PrintSecondsEach(start, epochs * pairs.size());
  WriteArray<float>("users", ebprc.factors().users.values());
  WriteArray<float>("items", ebprc.factors().items.values());
  WriteArray<float>("biases", ebprc.factors().biases);
}

// Writes each query's best 100.
void TimeSearch(size_t dimensions, bool exact) {
  const Matrix items = ReadMatrix("vectors", dimensions);
  const Matrix queries = ReadMatrix("queries", dimensions);
  const EmbeddingIndex index(items, exact ? Cells{} : GroupForSearch(items, 1));
  const ItemSet all = ItemSet::FirstN(items.rows());
  std::vector<ItemIndex> found;
  const auto start = Clock::now();
  for (size_t row = 0; row < queries.rows(); ++row) {
    for (const ScoredItem& next : index.Search(queries[row], all, 100)) found.push_back(next.item);
  }
  PrintSecondsEach(start, queries.rows());
  WriteArray<ItemIndex>("found", found);
}

}  // namespace
}  // namespace longtail

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "bandit") {
    longtail::TimeBandit(std::stoul(words.at(1)));
  } else if (words[0] == "descent") {
    longtail::TimeDescent(std::stof(words.at(1)), std::stoul(words.at(2)), std::stoul(words.at(3)));
  } else {
    longtail::TimeSearch(std::stoul(words.at(1)), words[0] == "exact");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
