#include <algorithm>
#include <cmath>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "core/engine/candidates.h"

namespace longtail {
namespace {

// What the request's rules ask about the offered items, by their places in the request.
struct Offering {
  std::vector<Attributes> attributes;
  AttributeIndex index;
};

Offering Describe(const Catalog& catalog, const Brief& brief, std::span<const Attributes> given) {
  const Query& query = brief.query;
  std::set<std::string_view> names;
  ForEachCondition(query, [&](std::string_view /*field*/, const Filter& condition) {
    names.insert(condition.attribute);
  });
  if (query.cap) names.insert(query.cap->attribute);
  const auto asked_of = [&](const Attributes& all) {
    Attributes asked;
    std::ranges::copy_if(all, std::back_inserter(asked),
                         [&](const Attribute& own) { return names.contains(own.name); });
    return asked;
  };
  Offering offering;
  if (names.empty()) return offering;
  for (const std::string& id : brief.Offered()) {
    const size_t place = offering.attributes.size();
    Attributes& attributes =
        offering.attributes.emplace_back(given.empty() ? Attributes{} : asked_of(given[place]));
    if (const auto item = catalog.Find(id)) {
      attributes = Overlay(std::move(attributes), asked_of(catalog[*item].item.attributes));
    }
    offering.index.Add(static_cast<ItemIndex>(place), attributes);
  }
  return offering;
}

std::vector<uint32_t> TraitKeys(const Attributes& attributes) {
  const std::vector<uint64_t> hashes = TraitHashes(attributes, 2 * limits::kAttributeValues);
  return {hashes.begin(), hashes.end()};
}

}  // namespace

std::vector<uint64_t> GroupsOf(const Attributes& attributes, const Cap& cap) {
  std::vector<uint64_t> groups;
  for (const Attribute& attribute :
       std::ranges::equal_range(attributes, cap.attribute, {}, &Attribute::name)) {
    const uint64_t group = HashValue(attribute.name, attribute.value);
    if (!std::ranges::contains(groups, group)) groups.push_back(group);
  }
  return groups;
}

Candidates OfferedCandidates(const Tenant& tenant, const Brief& brief) {
  const Query& query = brief.query;
  const std::vector<std::string>& ids = brief.Offered();
  const bool described = &ids == &query.candidate_ids;
  const auto given =
      described ? std::span(query.candidate_attributes) : std::span<const Attributes>();
  absl::flat_hash_set<std::string_view> taken(query.exclude_ids.begin(), query.exclude_ids.end());
  taken.insert(query.paged_ids.begin(), query.paged_ids.end());
  taken.reserve(taken.size() + ids.size());
  absl::flat_hash_set<ItemIndex> barred(brief.seeds.begin(), brief.seeds.end());
  for (const Affinity& own : brief.profile.items) {
    if (brief.Bars(own)) barred.insert(own.item);
  }
  taken.insert(query.similar_to.begin(), query.similar_to.end());

  const auto catalog = tenant.catalog.Read();
  const Offering offering = Describe(*catalog, brief, given);
  ItemSet passing = ItemSet::FirstN(ids.size());
  if (query.filter) passing = offering.index.Select(*query.filter, passing);
  Candidates candidates;
  std::vector<ItemIndex> places;
  for (uint32_t place = 0; place < ids.size(); ++place) {
    if (!taken.insert(ids[place]).second || !passing.Contains(ItemIndex{place})) continue;
    const auto item = catalog->Find(ids[place]);
    if (item && (!catalog->CanShow(*item, brief.now) || barred.contains(*item))) continue;
    if (!item && catalog->HasTombstone(ids[place])) continue;
    candidates.items.push_back(item.value_or(
        static_cast<ItemIndex>(Candidates::kUnknown + candidates.unknown_ids.size())));
    if (!item) candidates.unknown_ids.emplace_back(ids[place]);
    places.push_back(ItemIndex{place});
    if (described && !query.candidate_scores.empty()) {
      candidates.log_scores.push_back(static_cast<float>(std::log(query.candidate_scores[place])));
    }
    if (!given.empty()) candidates.traits.Append(TraitKeys(given[place]));
    if (query.cap) candidates.groups.Append(GroupsOf(offering.attributes[place], *query.cap));
  }
  candidates.open = candidates.items.size();
  candidates.sources.assign(candidates.open, Source::kCaller);
  for (const Boost& boost : query.boosts) {
    const ItemSet boosted = offering.index.Select(boost.filter, passing);
    Reweigh(candidates, boost.factor, [&](size_t c) { return boosted.Contains(places[c]); });
  }
  return candidates;
}

}  // namespace longtail
