#include "core/retrieval/retrieval.h"

#include <algorithm>
#include <cmath>

#include "core/base/kernels.h"
#include "core/base/prefetch.h"
#include "core/base/top_items.h"

namespace longtail {
namespace {

// A catalogue this small is ranked whole.
constexpr size_t kSmallCatalog = 256;
constexpr size_t kOwnItems = 128;
constexpr size_t kNeighborItems = 64;
constexpr size_t kEmbeddingItems = 16;
constexpr size_t kTrendingItems = 12;
constexpr size_t kFavoriteTraits = 3;
// Only this many of a history's latest items vote for neighbours and traits.
constexpr size_t kVoters = 96;

std::span<const Affinity> Voters(const Profile& profile) {
  return std::span(profile.items).first(std::min(kVoters, profile.items.size()));
}

template <typename T>
void GrowTo(std::vector<T>& values, size_t size) {
  if (values.size() < size) values.resize(size);
}

}  // namespace

Retrieval::Scratch& Retrieval::Scratch::OfThisThread() {
  thread_local Scratch scratch;
  return scratch;
}

Retrieval::Retrieval(const Sources& sources, const Profile& profile)
    : sources_(sources),
      profile_(profile),
      scratch_(Scratch::OfThisThread()),
      vector_(
          sources.embeddings->projection.Project(profile, sources.embeddings->index.vectors())) {
  for (size_t place = 0; place < profile.items.size(); ++place) {
    const uint32_t item = Raw(profile.items[place].item);
    GrowTo(scratch_.places, item + 1);
    scratch_.places[item] = place + 1;
  }
  GatherCompany();
  GatherTraits();
}

Retrieval::~Retrieval() {
  for (const Affinity& affinity : profile_.items) scratch_.places[Raw(affinity.item)] = 0;
  const std::span<Company> companies = scratch_.company;
  for (const ItemIndex item : std::span(scratch_.met).first(scratch_.met_count)) {
    companies[Raw(item)] = {};
  }
  for (const uint32_t trait : scratch_.tasted) scratch_.tastes[trait] = 0;
  scratch_.tasted.clear();
}

void Retrieval::GatherCompany() {
  GrowTo(scratch_.company, sources_.neighbors.size());
  GrowTo(scratch_.met, sources_.neighbors.size() + 1);
  Company* company = scratch_.company.data();
  ItemIndex* met = scratch_.met.data();
  size_t count = 0;
  float place = 0;
  std::array<ItemIndex, kVoters> voters{};
  std::ranges::transform(Voters(profile_), voters.begin(), &Affinity::item);
  sources_.neighbors.Prefetch(std::span(voters).first(Voters(profile_).size()));
  for (const Affinity& voter : Voters(profile_)) {
    if (voter.confidence <= 0) continue;
    // A Company's four numbers, added in one instruction.
    using Four = float __attribute__((vector_size(16)));
    const Four vote = {std::sqrt(voter.lasting), voter.Reached(sources_.goal) > 0 ? 1.0F : 0.0F,
                       std::min(voter.confidence, 2.0F) * 3 / (3 + place++), 0};
    for (const auto [item, similarity] : sources_.neighbors[voter.item].similar) {
      Company& sum = company[Raw(item)];
      met[count] = item;
      count += std::bit_cast<uint32_t>(sum.votes) == 0 ? 1 : 0;
      sum = std::bit_cast<Company>(std::bit_cast<Four>(sum) +
                                   ((vote * similarity) + Four{0, 0, 0, 1}));
    }
  }
  scratch_.met_count = count;
}

void Retrieval::GatherTraits() {
  const Traits& traits = *sources_.traits;
  if (traits.size() == 0) return;
  GrowTo(scratch_.tastes, traits.size());
  float total = 0;
  for (const Affinity& voter : Voters(profile_)) {
    if (voter.confidence <= 0) continue;
    total += voter.confidence;
    for (const uint32_t trait : traits.Of(voter.item)) {
      if (scratch_.tastes[trait] == 0) scratch_.tasted.push_back(trait);
      scratch_.tastes[trait] += voter.confidence;
    }
  }
  for (const uint32_t trait : scratch_.tasted) {
    scratch_.tastes[trait] *= traits[trait].rarity / total;
  }
  const size_t favorites = std::min(kFavoriteTraits, scratch_.tasted.size());
  std::ranges::partial_sort(scratch_.tasted,
                            scratch_.tasted.begin() + static_cast<ptrdiff_t>(favorites),
                            std::greater{}, [&](uint32_t trait) { return scratch_.tastes[trait]; });
}

void Retrieval::Collect(size_t count, Haul& haul) const {
  const ItemSet& eligible = haul.eligible;
  const size_t start = haul.items.size();
  const bool small = eligible.size() <= kSmallCatalog;

  TopItems own(std::max(kOwnItems, count), 0);
  for (const Affinity& affinity : profile_.items) {
    if (eligible.Contains(affinity.item)) {
      own.Offer(affinity.item, affinity.lasting + affinity.confidence);
    }
  }
  haul.TakeAll(std::move(own).TakeUnsorted(), Source::kHistory);

  TopItems neighbors(std::max(kNeighborItems, count), 0);
  const std::span<const Company> companies = scratch_.company;
  for (const ItemIndex item : std::span(scratch_.met).first(scratch_.met_count)) {
    const Company& company = companies[Raw(item)];
    const float score = company.any + company.goal + company.recent;
    if (score > neighbors.threshold() && eligible.Contains(item)) neighbors.Offer(item, score);
  }
  haul.TakeAll(std::move(neighbors).TakeUnsorted(), Source::kNeighbors);

  if (!small && Dot(vector_, vector_) > 0) {
    haul.TakeAll(
        sources_.embeddings->index.Search(vector_, eligible, std::max(kEmbeddingItems, count)),
        Source::kEmbedding);
  }

  for (size_t i = 0; i < std::min(kFavoriteTraits, scratch_.tasted.size()); ++i) {
    for (const ItemIndex item : sources_.traits->Leaders(scratch_.tasted[i])) {
      haul.Take(item, Source::kAttributes);
    }
  }

  // Trending items make up for what a short history could not supply.
  const size_t wanted =
      small ? SIZE_MAX
            : std::max(haul.items.size() + std::max(kTrendingItems, count), start + kOwnItems);
  for (const ItemIndex item : sources_.trends->hottest_first()) {
    if (haul.items.size() >= wanted || small || eligible.size() == 0) break;
    haul.Take(item, Source::kTrending);
  }
  for (size_t from = 0; haul.items.size() < wanted && eligible.size() > 0;
       from = Raw(haul.items.back())) {
    haul.Take(*eligible.Next(from), Source::kCatalog);
  }
}

void Retrieval::PrefetchEmbedding(ItemIndex item) const {
  const Matrix& vectors = sources_.embeddings->index.vectors();
  if (Raw(item) < vectors.rows()) Prefetch(vectors[Raw(item)]);
}

float Retrieval::EmbeddingScore(ItemIndex item) const {
  const Matrix& vectors = sources_.embeddings->index.vectors();
  return Raw(item) < vectors.rows() ? Dot(vector_, vectors[Raw(item)]) : 0;
}

bool Retrieval::Suits(ItemIndex item) const {
  const Traits& traits = *sources_.traits;
  // The model takes in a new item within moments, and until then nothing speaks against it.
  if (scratch_.tasted.empty() || !traits.Covers(item)) return true;
  float usual = 0;
  for (const uint32_t trait : traits.Of(item)) usual += traits[trait].share * traits[trait].rarity;
  // The allowance is for rounding, where nobody has touched these traits.
  return TraitAffinity(item) + 1e-4F >= usual;
}

float Retrieval::TraitAffinity(ItemIndex item) const {
  float sum = 0;
  for (const uint32_t trait : sources_.traits->Of(item)) sum += scratch_.tastes[trait];
  return sum;
}

}  // namespace longtail
