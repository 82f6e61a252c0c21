#include "core/retrieval/cells.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/kernels.h"
#include "core/base/random.h"

namespace longtail {
namespace {

constexpr size_t kFewItems = 4096;
constexpr size_t kSamplePerCell = 48;
constexpr int kRounds = 6;

// Returns each item's nearest center. Minimising |x − c|² is maximising x·c − |c|²/2.
std::vector<uint32_t> Nearest(const Matrix& vectors, std::span<const ItemIndex> items,
                              const Matrix& centers) {
  constexpr size_t kBatch = 32;
  std::vector<float> offsets(centers.stride());
  for (size_t k = 0; k < centers.rows(); ++k) {
    for (size_t cell = 0; cell < offsets.size(); ++cell) {
      offsets[cell] -= centers[k][cell] * centers[k][cell] / 2;
    }
  }
  std::vector<uint32_t> nearest(items.size());
  Matrix batch(kBatch, vectors.stride());
  Matrix products(kBatch, centers.stride());
  for (size_t first = 0; first < items.size(); first += kBatch) {
    const size_t count = std::min(kBatch, items.size() - first);
    for (size_t i = 0; i < count; ++i) {
      std::ranges::copy(vectors[Raw(items[first + i])], batch[i].begin());
    }
    Multiply(batch, centers, products);
    for (size_t i = 0; i < count; ++i) nearest[first + i] = LargestSum(products[i], offsets);
  }
  return nearest;
}

// Long vectors win most searches, so they are drawn more often, and get smaller cells.
std::vector<ItemIndex> DrawSample(const Matrix& vectors, size_t count, Random& random) {
  std::vector<double> sums(vectors.rows());
  double sum = 0;
  for (size_t item = 0; item < sums.size(); ++item) {
    sums[item] = sum += Dot(vectors[item], vectors[item]);
  }
  std::vector<ItemIndex> sample(count);
  for (ItemIndex& item : sample) {
    item = static_cast<ItemIndex>(std::ranges::lower_bound(sums, sum * random.Uniform()) -
                                  sums.begin());
  }
  return sample;
}

float SquaredGap(std::span<const float> vector, const Matrix& centers, uint32_t cell) {
  float sum = 0;
  for (size_t k = 0; k < vector.size(); ++k) {
    sum += (vector[k] - centers[k][cell]) * (vector[k] - centers[k][cell]);
  }
  return sum;
}

// A cell that no item chose keeps its center.
void Recenter(const Matrix& vectors, std::span<const ItemIndex> items,
              std::span<const uint32_t> chosen, Matrix& centers) {
  Matrix sums(centers.stride(), vectors.stride());
  std::vector<float> counts(centers.stride());
  for (size_t i = 0; i < chosen.size(); ++i) {
    AddScaled(1, vectors[Raw(items[i])], sums[chosen[i]]);
    ++counts[chosen[i]];
  }
  for (size_t cell = 0; cell < counts.size(); ++cell) {
    for (size_t k = 0; counts[cell] > 0 && k < centers.rows(); ++k) {
      centers[k][cell] = sums[cell][k] / counts[cell];
    }
  }
}

}  // namespace

// Lloyd's k-means on a sample.
Cells Cells::Group(const Matrix& vectors, uint64_t seed) {
  if (vectors.rows() < kFewItems) return {};
  const size_t count = PadToLanes(static_cast<size_t>(std::sqrt(vectors.rows())));
  Random random(seed);
  Cells cells{Matrix(vectors.stride(), count), std::vector<float>(count)};
  const std::vector<ItemIndex> sample = DrawSample(vectors, kSamplePerCell * count, random);
  std::vector<uint32_t> chosen(count);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (int round = 0; round <= kRounds; ++round) {
    if (round > 0) chosen = Nearest(vectors, sample, cells.centers);
    Recenter(vectors, sample, chosen, cells.centers);
  }
  std::vector<ItemIndex> all(vectors.rows());
  for (uint32_t item = 0; item < all.size(); ++item) all[item] = ItemIndex{item};
  cells.of_item = Nearest(vectors, all, cells.centers);

  std::vector<float> members(count);
  for (size_t item = 0; item < vectors.rows(); ++item) {
    const uint32_t cell = cells.of_item[item];
    ++members[cell];
    cells.spreads[cell] += SquaredGap(vectors[item], cells.centers, cell);
  }
  // The largest of n normal draws is about sqrt(2·ln n) deviations out.
  for (size_t cell = 0; cell < count; ++cell) {
    const float variance =
        cells.spreads[cell] / ((members[cell] + 1) * static_cast<float>(vectors.stride()));
    cells.spreads[cell] = std::sqrt(variance * 2 * std::log(members[cell] + 1));
  }
  return cells;
}

void Cells::Place(const Matrix& vectors, std::vector<ItemIndex> moved) {
  if (size() == 0) return;
  for (uint32_t item = of_item.size(); item < vectors.rows(); ++item) {
    moved.push_back(ItemIndex{item});
  }
  of_item.resize(vectors.rows());
  const std::vector<uint32_t> nearest = Nearest(vectors, moved, centers);
  for (size_t i = 0; i < moved.size(); ++i) {
    of_item[Raw(moved[i])] = nearest[i];
    // An item that has left all the cells behind widens its own. An ordinary one's gap is about
    // twice the spread.
    const float gap = std::sqrt(SquaredGap(vectors[Raw(moved[i])], centers, nearest[i]));
    spreads[nearest[i]] = std::max(spreads[nearest[i]], gap / 2);
  }
}

std::vector<float> Cells::Promise(std::span<const float> query) const {
  std::vector<float> promises(size());
  AddScaled(std::sqrt(Dot(query, query)), spreads, promises);
  for (size_t k = 0; k < centers.rows(); ++k) AddScaled(query[k], centers[k], promises);
  return promises;
}

}  // namespace longtail
