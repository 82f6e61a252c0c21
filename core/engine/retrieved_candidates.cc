#include <algorithm>

#include "core/bandit/quota.h"
#include "core/base/top_items.h"
#include "core/engine/candidates.h"

namespace longtail {
namespace {

constexpr size_t kNewestItems = 8;
constexpr size_t kRareItems = 16;
constexpr size_t kRareDraws = 64;
constexpr size_t kRisingItems = 64;

ItemSet Eligible(const Tenant& tenant, const Brief& brief) {
  const auto catalog = tenant.catalog.Read();
  ItemSet eligible = catalog->Retrievable(brief.now);
  for (const auto* ids : {&brief.query.exclude_ids, &brief.query.paged_ids}) {
    for (const std::string& id : *ids) {
      if (const auto item = catalog->Find(id)) eligible.Erase(*item);
    }
  }
  for (const ItemIndex seed : brief.seeds) eligible.Erase(seed);
  for (const Affinity& own : brief.profile.items) {
    if (brief.Bars(own)) eligible.Erase(own.item);
  }
  return brief.query.filter ? catalog->index().Select(*brief.query.filter, eligible)
                            : std::move(eligible);
}

// The most popular items by the live tallies, while the model has not caught up with them.
std::vector<ScoredItem> Rising(const Tenant& tenant, const Trends& trends, const ItemSet& eligible,
                               size_t count) {
  const auto histories = tenant.histories.Read();
  if (TotalInterest(*histories) <= trends.interest() * 5 / 4) return {};
  TopItems top(std::max(kRisingItems, count), 0);
  for (uint32_t index = 0; index < histories->items(); ++index) {
    const ItemIndex item{index};
    if (eligible.Contains(item)) {
      top.Offer(item, static_cast<float>(Interest(histories->Tally(item))));
    }
  }
  return std::move(top).TakeUnsorted();
}

std::vector<ScoredItem> RarelyShown(const Tenant& tenant, const ItemSet& eligible, Random& random) {
  if (eligible.size() == 0) return {};
  TopItems top(kRareItems);
  const auto exposure = tenant.exposure.Read();
  for (size_t draw = 0; draw < kRareDraws; ++draw) {
    const ItemIndex item = *eligible.Next(random.Below(eligible.bound()));
    // The fraction breaks ties, which would otherwise favour the oldest items.
    top.Offer(item, static_cast<float>(random.Uniform() - exposure->Count(item)));
  }
  return std::move(top).TakeUnsorted();
}

// On some requests, one of the latest items that no list has had. Each is looked for only until it
// is shown, so what they cost is bounded by how fast items arrive.
std::optional<ItemIndex> Newcomer(const Tenant& tenant, const ItemSet& eligible, Random& random) {
  constexpr size_t kLatest = 64;
  if (!random.Chance(0.25)) return std::nullopt;
  const std::vector<ItemIndex> latest = tenant.catalog.Read()->Newest(eligible, kLatest);
  const auto exposure = tenant.exposure.Read();
  for (const ItemIndex item : latest) {
    if (exposure->Count(item) == 0) return item;
  }
  return std::nullopt;
}

// Retrieves once more among a boost's items alone, which otherwise might never be ranked.
void CollectBoosted(const Retrieval& retrieval, const ItemSet& boosted, size_t count,
                    Candidates& candidates) {
  Haul haul{.eligible = boosted};
  retrieval.Collect(count, haul);
  for (const ItemIndex item : haul.items) candidates.Take(item, Source::kBoost);
}

// Retrieves outside the groups that are full, until the cap leaves enough to fill the list.
void MeetCap(const Tenant& tenant, const Retrieval& retrieval, const Query& query,
             Candidates& candidates) {
  Quota quota(candidates.groups, query.cap->most);
  for (size_t allowed = 0;;) {
    {
      const auto catalog = tenant.catalog.Read();
      Filter full{.kind = Filter::Kind::kAnyValue, .attribute = query.cap->attribute};
      for (size_t c = candidates.groups.size(); c < candidates.items.size(); ++c) {
        const Attributes& attributes = (*catalog)[candidates.items[c]].item.attributes;
        candidates.groups.Append(GroupsOf(attributes, *query.cap));
        if (!quota.Allows(c)) continue;
        quota.Take(c);
        ++allowed;
        for (const Attribute& own : attributes) {
          if (own.name == full.attribute && quota.IsFull(HashValue(own.name, own.value))) {
            full.values.push_back(own.value);
          }
        }
      }
      // Twice the count, because ranking takes items in another order, and one can fill two groups.
      if (allowed >= 2 * query.count) return;
      candidates.eligible.Subtract(catalog->index().Select(full, candidates.eligible));
    }
    if (candidates.eligible.size() == 0) return;
    retrieval.Collect(query.count, candidates);
  }
}

}  // namespace

Candidates RetrieveCandidates(const Tenant& tenant, const Brief& brief, const Retrieval& retrieval,
                              Random& explorer) {
  const Query& query = brief.query;
  Candidates candidates{{.eligible = Eligible(tenant, brief)}};
  std::vector<ItemSet> boosted;
  boosted.reserve(query.boosts.size());
  for (const Boost& boost : query.boosts) {
    boosted.push_back(tenant.catalog.Read()->index().Select(boost.filter, candidates.eligible));
  }

  if (Explores(brief.policy)) candidates.newcomer = Newcomer(tenant, candidates.eligible, explorer);
  if (candidates.newcomer) candidates.Take(*candidates.newcomer, Source::kNew);
  for (const ItemIndex seed : brief.seeds) {
    candidates.TakeAll(retrieval.sources().baskets[seed].similar, Source::kBaskets);
  }
  retrieval.Collect(query.count, candidates);
  candidates.TakeAll(Rising(tenant, *retrieval.sources().trends, candidates.eligible, query.count),
                     Source::kTrending);
  for (const ItemIndex item : tenant.catalog.Read()->Newest(candidates.eligible, kNewestItems)) {
    candidates.Take(item, Source::kNew);
  }
  if (Explores(brief.policy)) {
    candidates.TakeAll(RarelyShown(tenant, candidates.eligible, explorer), Source::kRarelyShown);
  }
  for (size_t b = 0; b < boosted.size(); ++b) {
    ItemSet favored = query.boosts[b].factor >= 1 ? boosted[b] : candidates.eligible;
    if (query.boosts[b].factor < 1) favored.Subtract(boosted[b]);
    CollectBoosted(retrieval, favored, query.count, candidates);
  }
  if (query.cap) MeetCap(tenant, retrieval, query, candidates);

  candidates.open = candidates.items.size();
  for (size_t b = 0; b < boosted.size(); ++b) {
    Reweigh(candidates, query.boosts[b].factor,
            [&](size_t c) { return boosted[b].Contains(candidates.items[c]); });
  }
  return candidates;
}

}  // namespace longtail
