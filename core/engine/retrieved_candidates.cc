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

std::vector<ScoredItem> LeastShown(const Tenant& tenant, std::span<const ItemIndex> items,
                                   size_t count, Random& random) {
  TopItems top(count);
  const auto exposure = tenant.exposure.Read();
  for (const ItemIndex item : items) {
    // The fraction breaks ties, which would otherwise favour the oldest items.
    top.Offer(item, static_cast<float>(random.Uniform() - exposure->Count(item)));
  }
  return std::move(top).TakeUnsorted();
}

// New stock may take the budget's share of the slots, and less while the budget is overspent.
size_t NewSlots(const Brief& brief, Random& random) {
  const double share = brief.budget_share * brief.budget.Exploration();
  return static_cast<size_t>((share * static_cast<double>(brief.query.count)) + random.Uniform());
}

// The least shown of the new items that suit the visitor.
std::vector<ScoredItem> FindNewStock(const Tenant& tenant, const Retrieval& retrieval,
                                     const ItemSet& stock, size_t slots, Random& random) {
  std::vector<ItemIndex> drawn = stock.Draw(std::min(kRareDraws, 4 * stock.size()), random);
  drawn.append_range(tenant.catalog.Read()->Newest(stock, kNewestItems));
  std::erase_if(drawn, [&](ItemIndex item) { return !retrieval.Suits(item); });
  return LeastShown(tenant, drawn, 2 * slots, random);
}

void NoteNewItems(const Tenant& tenant, const Retrieval& retrieval, const ItemSet& stock,
                  Candidates& candidates) {
  const auto histories = tenant.histories.Read();
  for (uint32_t c = 0; c < candidates.items.size(); ++c) {
    const ItemIndex item = candidates.items[c];
    if (stock.Contains(item) && Interest(histories->Tally(item)) == 0) {
      candidates.new_items.push_back({c, retrieval.Suits(item)});
    }
  }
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

  ItemSet stock;
  if (brief.policy == Policy::kLongtail) {
    const auto catalog = tenant.catalog.Read();
    if (catalog->new_stock().size() > 0) stock = catalog->new_stock();
  }
  if (stock.size() > 0) {
    stock.Intersect(candidates.eligible);
    candidates.new_slots = NewSlots(brief, explorer);
  }
  if (candidates.new_slots > 0) {
    candidates.TakeAll(FindNewStock(tenant, retrieval, stock, candidates.new_slots, explorer),
                       Source::kNew);
  }
  for (const ItemIndex seed : brief.seeds) {
    candidates.TakeAll(retrieval.sources().baskets[seed].similar, Source::kBaskets);
  }
  retrieval.Collect(query.count, candidates);
  candidates.TakeAll(Rising(tenant, *retrieval.sources().trends, candidates.eligible, query.count),
                     Source::kTrending);
  const auto newest = tenant.catalog.Read()->Newest(candidates.eligible, kNewestItems);
  for (const ItemIndex item : newest) candidates.Take(item, Source::kNew);
  if (brief.Explores()) {
    const std::vector<ItemIndex> drawn = candidates.eligible.Draw(kRareDraws, explorer);
    candidates.TakeAll(LeastShown(tenant, drawn, kRareItems, explorer), Source::kRarelyShown);
  }
  for (size_t b = 0; b < boosted.size(); ++b) {
    ItemSet favored = query.boosts[b].factor >= 1 ? boosted[b] : candidates.eligible;
    if (query.boosts[b].factor < 1) favored.Subtract(boosted[b]);
    CollectBoosted(retrieval, favored, query.count, candidates);
  }
  if (query.cap) MeetCap(tenant, retrieval, query, candidates);

  candidates.open = candidates.items.size();
  if (stock.size() > 0) NoteNewItems(tenant, retrieval, stock, candidates);
  for (size_t b = 0; b < boosted.size(); ++b) {
    Reweigh(candidates, query.boosts[b].factor,
            [&](size_t c) { return boosted[b].Contains(candidates.items[c]); });
  }
  return candidates;
}

}  // namespace longtail
