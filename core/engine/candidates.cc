#include "core/engine/candidates.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "core/base/top_items.h"

namespace longtail {
namespace {

constexpr size_t kNewestItems = 8;
constexpr size_t kRareItems = 16;
constexpr size_t kRareDraws = 64;
constexpr size_t kRisingItems = 64;

bool IsBarred(const Affinity& own, std::optional<Behavior> consuming) {
  return own.Count(Behavior::kDislike) > 0 || (consuming && own.Reached(*consuming) > 0);
}

Candidates CallersCandidates(const Tenant& tenant, const Query& query, const Retrieval& retrieval,
                             std::optional<Behavior> consuming, Micros now) {
  absl::flat_hash_set<std::string_view> taken(query.exclude_ids.begin(), query.exclude_ids.end());
  taken.reserve(taken.size() + query.candidate_ids.size());
  Candidates candidates;
  const auto catalog = tenant.catalog.Read();
  for (size_t c = 0; c < query.candidate_ids.size(); ++c) {
    const std::string& id = query.candidate_ids[c];
    if (!taken.insert(id).second) continue;
    const auto item = catalog->Find(id);
    if (!item) {
      candidates.items.push_back(
          static_cast<ItemIndex>(Candidates::kUnknown + candidates.unknown_ids.size()));
      candidates.unknown_ids.emplace_back(id);
    } else if (const Affinity* own = retrieval.Own(*item);
               catalog->CanShow(*item, now) && (own == nullptr || !IsBarred(*own, consuming))) {
      candidates.items.push_back(*item);
    } else {
      continue;
    }
    if (!query.candidate_scores.empty())
      candidates.log_scores.push_back(static_cast<float>(std::log(query.candidate_scores[c])));
  }
  return candidates;
}

ItemSet Eligible(const Tenant& tenant, const Query& query, Micros now) {
  const auto catalog = tenant.catalog.Read();
  ItemSet eligible = catalog->Retrievable(now);
  for (const std::string& id : query.exclude_ids) {
    if (const auto item = catalog->Find(id)) eligible.Erase(*item);
  }
  return eligible;
}

// The most popular items by the live tallies, while the model has not caught up with them.
std::vector<ScoredItem> Rising(const Tenant& tenant, const Trends& trends, const ItemSet& eligible,
                               size_t count) {
  const auto histories = tenant.histories.Read();
  if (TotalInterest(*histories) <= trends.interest() * 5 / 4) return {};
  TopItems top(std::max(kRisingItems, count), 0);
  for (uint32_t index = 0; index < histories->items(); ++index) {
    const ItemIndex item{index};
    if (eligible.Contains(item))
      top.Offer(item, static_cast<float>(Interest(histories->Tally(item))));
  }
  return std::move(top).Take();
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
  return std::move(top).Take();
}

// On some requests, one of the latest items that no list has had. Each is looked for only until it
// is shown, so what they cost is bounded by how fast items arrive.
std::optional<ItemIndex> Newcomer(const Tenant& tenant, const ItemSet& eligible, Random& random) {
  constexpr size_t kLatest = 64;
  if (!random.Chance(0.25)) return std::nullopt;
  const auto exposure = tenant.exposure.Read();
  for (const ItemIndex item : eligible.Last(kLatest)) {
    if (exposure->Count(item) == 0) return item;
  }
  return std::nullopt;
}

}  // namespace

Audience ReadAudience(const Tenant& tenant, const Visitor& visitor, const Confidence& confidence) {
  Audience audience;
  std::optional<UserIndex> user;
  std::optional<UserIndex> session;  // One that this request is about to join to the user.
  {
    const auto users = tenant.users.Read();
    user = users->Find(visitor.Key());
    if (user) audience.attributes = users->AttributesOf(*user);
    if (!visitor.user_id.empty()) session = users->FindUnjoined(visitor.SessionKey());
  }
  const auto histories = tenant.histories.Read();
  if (histories->totals()[Raw(Behavior::kPurchase)] == 0)
    audience.consuming = Goal(histories->totals());
  std::span<const Action> history = user ? histories->Of(*user) : std::span<const Action>();
  std::vector<Action> both;
  if (session) {
    std::ranges::merge(history, histories->Of(*session), std::back_inserter(both),
                       [](const Action& a, const Action& b) { return a.time < b.time; });
    history = both;
  }
  const Timeline& timeline = histories->timeline();
  audience.profile = Summarize(history, confidence, timeline, timeline.latest());
  return audience;
}

Candidates FindCandidates(const Tenant& tenant, const Query& query, const Audience& audience,
                          const Retrieval& retrieval, Micros now, Random* explorer) {
  const Trends& trends = *retrieval.sources().trends;
  std::optional<Behavior> consuming;
  if (!query.allow_repeats.value_or(trends.people_repeat())) consuming = audience.consuming;
  if (!query.candidate_ids.empty()) {
    // A caller who offers an item again knows that it may have been clicked before.
    if (consuming && !query.allow_repeats) consuming = Behavior::kPurchase;
    return CallersCandidates(tenant, query, retrieval, consuming, now);
  }

  ItemSet eligible = Eligible(tenant, query, now);
  for (const Affinity& own : audience.profile.items) {
    if (IsBarred(own, consuming)) eligible.Erase(own.item);
  }
  Candidates candidates;
  const auto take = [&](ItemIndex item) {
    if (eligible.Erase(item)) candidates.items.push_back(item);
  };
  if (explorer != nullptr) candidates.newcomer = Newcomer(tenant, eligible, *explorer);
  if (candidates.newcomer) take(*candidates.newcomer);
  retrieval.Collect(query.count, eligible, candidates.items);
  for (const ScoredItem& rising : Rising(tenant, trends, eligible, query.count)) take(rising.item);
  std::ranges::for_each(eligible.Last(kNewestItems), take);
  if (explorer != nullptr) {
    for (const ScoredItem& rare : RarelyShown(tenant, eligible, *explorer)) take(rare.item);
  }
  return candidates;
}

}  // namespace longtail
