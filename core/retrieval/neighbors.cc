#include "core/retrieval/neighbors.h"

#include <algorithm>
#include <cmath>

#include "core/base/prefetch.h"
#include "core/base/top_items.h"

namespace longtail {
namespace {

// Pairs grow with the square of a history, so only this much of each one counts.
constexpr size_t kRecent = 300;
constexpr size_t kRecentOnline = 16;

// Someone who likes everything says little about which items belong together.
float UserWeight(size_t liked) { return std::pow(1 + (static_cast<float>(liked) / 10), -0.75F); }

float Similarity(float shared, float mass_a, float mass_b) {
  constexpr float kShrinkage = 5;
  return shared / (std::sqrt(mass_a * mass_b) + kShrinkage);
}

void Strengthen(std::vector<ScoredItem>& similar, ScoredItem gain) {
  const auto known = std::ranges::find(similar, gain.item, &ScoredItem::item);
  if (known != similar.end()) {
    known->score = std::min(1.0F, known->score + gain.score);
  } else if (similar.size() < Neighbors::kPerItem) {
    similar.push_back(gain);
  } else if (auto& weakest = *std::ranges::min_element(similar, {}, &ScoredItem::score);
             weakest.score < gain.score) {
    weakest = gain;
  }
}

}  // namespace

Neighbors Neighbors::Build(const Rows<ItemIndex>& liked, size_t items,
                           const std::stop_token& stop) {
  Rows<ItemIndex> recent;
  std::vector<float> weights(liked.size());
  std::vector<float> mass(items);
  for (size_t user = 0; user < liked.size(); ++user) {
    recent.Append(liked[user].first(std::min(kRecent, liked[user].size())));
    weights[user] = UserWeight(liked[user].size());
    for (const ItemIndex item : recent[user]) mass[Raw(item)] += weights[user];
  }
  const Rows<uint32_t> fans = recent.Transpose<uint32_t>(
      items, [](ItemIndex item) { return Raw(item); },
      [](size_t user, ItemIndex /*item*/) { return static_cast<uint32_t>(user); });

  Neighbors neighbors;
  std::vector<float> shared(items);
  std::vector<uint32_t> met(items + 1);
  for (uint32_t item = 0; item < items && !stop.stop_requested(); ++item) {
    if (fans[item].empty()) continue;
    size_t count = 0;
    for (const uint32_t user : fans[item]) __builtin_prefetch(recent[user].data());
    for (const uint32_t user : fans[item]) {
      const float weight = weights[user];
      for (const ItemIndex other : recent[user]) {
        met[count] = Raw(other);
        count += shared[Raw(other)] == 0 ? 1 : 0;
        shared[Raw(other)] += weight;
      }
    }
    TopItems top(kPerItem);
    for (const uint32_t other : std::span(met).first(count)) {
      if (other != item) {
        top.Offer(ItemIndex{other}, Similarity(shared[other], mass[item], mass[other]));
      }
      shared[other] = 0;
    }
    std::vector<ScoredItem> similar = std::move(top).Take();
    similar.shrink_to_fit();
    neighbors.Set(ItemIndex{item}, {mass[item], std::move(similar)});
  }
  return neighbors;
}

void Neighbors::Learn(ItemIndex item, std::span<const ItemIndex> liked) {
  const float weight = UserWeight(liked.size());
  Row row = (*this)[item];
  row.mass += weight;
  for (const ItemIndex other : liked.first(std::min(kRecentOnline, liked.size()))) {
    if (other == item) continue;
    Row other_row = (*this)[other];
    const float gain = Similarity(weight, row.mass, std::max(weight, other_row.mass));
    Strengthen(row.similar, {other, gain});
    Strengthen(other_row.similar, {item, gain});
    Set(other, std::move(other_row));
  }
  Set(item, std::move(row));
}

const Neighbors::Row& Neighbors::operator[](ItemIndex item) const {
  static const Row kNone;
  return Raw(item) < rows_.size() && rows_[Raw(item)] ? *rows_[Raw(item)] : kNone;
}

// Each loop asks for all that the next will read.
void Neighbors::Prefetch(std::span<const ItemIndex> items) const {
  for (const ItemIndex item : items) {
    if (Raw(item) < rows_.size()) __builtin_prefetch(&rows_[Raw(item)]);
  }
  for (const ItemIndex item : items) __builtin_prefetch(&(*this)[item]);
  for (const ItemIndex item : items) longtail::Prefetch(std::span((*this)[item].similar));
}

void Neighbors::Set(ItemIndex item, Row row) {
  ItemIndex last = item;
  for (const ScoredItem& other : row.similar) last = std::max(last, other.item);
  if (Raw(last) >= rows_.size()) rows_.resize(Raw(last) + 1);
  rows_[Raw(item)] = std::make_shared<const Row>(std::move(row));
}

}  // namespace longtail
