#include "core/engine/recommend.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/hash.h"
#include "core/base/kernels.h"
#include "core/engine/candidates.h"
#include "core/engine/choice.h"
#include "core/engine/warnings.h"

namespace longtail {
namespace {

// A resting item is shown only if nothing else is left.
constexpr double kRestingWeight = 1e-4;

Candidates FindCandidates(const Tenant& tenant, const Brief& brief, const Retrieval& retrieval,
                          Random& explorer) {
  Candidates candidates = brief.Offered().empty()
                              ? RetrieveCandidates(tenant, brief, retrieval, explorer)
                              : OfferedCandidates(tenant, brief);
  if (!brief.Offered().empty() && brief.query.candidate_ids.empty()) {
    // The caller's list is scored among the usual candidates, so that it teaches the reward curve
    // on the same scale as the lists that it is compared with.
    Candidates usual = RetrieveCandidates(tenant, brief, retrieval, explorer);
    std::erase_if(usual.items,
                  [&](ItemIndex item) { return std::ranges::contains(candidates.items, item); });
    candidates.items.append_range(usual.items);
  }
  if (!brief.resting.empty()) {
    Reweigh(candidates, kRestingWeight,
            [&](size_t c) { return std::ranges::contains(brief.resting, candidates.items[c]); });
  }
  return candidates;
}

Ranking AddToScores(std::vector<float> log_scores, std::vector<float> personal, float weight) {
  AddScaled(weight, personal, log_scores);
  ToLogShares(log_scores);
  float mean = 0;
  for (const auto [log_share, part] : std::views::zip(log_scores, personal)) {
    mean += std::exp(log_share) * part;
  }
  for (float& part : personal) part -= mean;
  return {std::move(log_scores), std::move(personal)};
}

Ranking Rank(const Tenant& tenant, const Guarded<Scenario>& scenario, const Model& model,
             const Brief& brief, const Retrieval& retrieval, const Candidates& candidates) {
  const bool scored = !candidates.log_scores.empty();
  std::vector<float> scores;
  if (!brief.seeds.empty()) {
    scores = RankSimilar(retrieval, brief.similarity, candidates.items);
  } else if (scored && brief.profile.items.empty()) {
    scores.resize(candidates.items.size());
  } else {
    const std::vector<ItemTally> tallies = TalliesOf(candidates.items, *tenant.histories.Read());
    // The caller's scores stand in for what the blend knows of the items themselves.
    scores = scored ? model.PersonalPart(retrieval, candidates.items, tallies)
                    : model.Rank(retrieval, candidates.items, tallies);
    // Without a history the blend knows only popularity, which the lists themselves create.
    const float weight = brief.profile.items.empty() ? scenario.Read()->bandit.Commonality() : 1;
    for (float& score : scores) score *= weight;
  }
  if (scored) {
    const float weight = scenario.Read()->bandit.personal.Get();
    return AddToScores(candidates.log_scores, std::move(scores), weight);
  }
  ToLogShares(scores);
  return {std::move(scores)};
}

Decision Decide(const Tenant& tenant, const Guarded<Scenario>& scenario, const Model& model,
                const Brief& brief, uint64_t seed) {
  const Profile seeds = SeedProfile(brief.seeds);
  const Retrieval retrieval(model.sources, brief.seeds.empty() ? brief.profile : seeds);
  Random explorer(StableHash(brief.visitor.Key(), tenant.counters.Read()->serial));
  const Candidates candidates = FindCandidates(tenant, brief, retrieval, explorer);
  Choice choice(brief, candidates, Rank(tenant, scenario, model, brief, retrieval, candidates));
  choice.Appraise(scenario.Read()->bandit);
  choice.Price(*tenant.exposure.Read(), explorer);
  choice.Select(seed);
  return choice.Record(*tenant.catalog.Read());
}

}  // namespace

absl::StatusOr<Decision> Recommend(const Tenants& tenants, std::string_view tenant_name,
                                   const Query& query, Micros now, uint64_t seed) {
  // What is new answers as an empty one would, and is created when its decision is folded.
  RETURN_IF_ERROR(tenants.CheckRoom("tenant", tenant_name));
  const std::shared_ptr<const Tenant> tenant = tenants.FindOrEmpty(tenant_name);
  RETURN_IF_ERROR(tenant->scenarios.CheckRoom("scenario", query.scenario));
  const auto scenario = tenant->scenarios.FindOrEmpty(query.scenario);
  const std::shared_ptr<const Model> model = tenant->PinModel();
  const Brief brief = ReadBrief(*tenant, *scenario, model->sources, query, now, seed);
  if (brief.policy == Policy::kExternal && brief.Offered().empty()) {
    return Invalid("external_ids or candidate_ids is required when the policy is external");
  }
  Decision decision = Decide(*tenant, *scenario, *model, brief, seed);
  decision.tenant_born = tenant->counters.Read()->born;
  decision.warnings = Warn(*tenant, tenant_name, query);
  return decision;
}

}  // namespace longtail
