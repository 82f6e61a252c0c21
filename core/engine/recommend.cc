#include "core/engine/recommend.h"

#include <algorithm>
#include <numeric>

#include "core/bandit/moob.h"
#include "core/base/hash.h"
#include "core/engine/candidates.h"

namespace longtail {
namespace {

constexpr double kRandomShare = 0.01;
constexpr size_t kShortlist = 50;

// What the scenario's bandit thinks of each candidate.
struct Appraisal {
  std::vector<Bandit::Outlook> outlooks;
  float context_effect = 1;
  RewardCurve curve;
  Budget budget;
};

Attributes WholeContext(const Attributes& request, Attributes user) {
  for (Attribute& attribute : user) attribute.name.insert(0, "user.");
  user.insert(user.end(), request.begin(), request.end());
  std::ranges::stable_sort(user, {}, &Attribute::name);
  return user;
}

bool Explores(Policy policy) { return policy != Policy::kGreedy && policy != Policy::kExternal; }

std::vector<float> LogShares(const Tenant& tenant, const Guarded<Scenario>& scenario,
                             const Model& model, const Retrieval& retrieval,
                             const Candidates& candidates) {
  std::vector<float> scores = candidates.log_scores;
  if (scores.empty()) {
    const std::vector<ItemTally> tallies = TalliesOf(candidates.items, *tenant.histories.Read());
    scores = model.Rank(retrieval, candidates.items, tallies);
    // Without a history the blend knows only popularity, which the lists themselves create.
    const float weight =
        retrieval.profile().items.empty() ? scenario.Read()->bandit.Commonality() : 1;
    for (float& score : scores) score *= weight;
  }
  ToLogShares(scores);
  return scores;
}

Appraisal Appraise(const Scenario& scenario, Policy policy, const Attributes& context,
                   std::span<const ItemIndex> items, std::span<const float> log_shares) {
  double exploration = Explores(policy) ? 1 : 0;
  if (policy == Policy::kLongtail) exploration = scenario.budget.Exploration();
  const Bandit& bandit = scenario.bandit;
  const Bandit::Occasion occasion = bandit.Prepare(context, exploration);
  Appraisal appraisal{.context_effect = occasion.context_effect,
                      .curve = bandit.shared.curve,
                      .budget = scenario.budget};
  appraisal.outlooks.reserve(items.size());
  for (size_t c = 0; c < items.size(); ++c)
    appraisal.outlooks.push_back(bandit.Predict(items[c], log_shares[c], occasion));
  return appraisal;
}

// G: the expected reward of the best list, by position-weighted means.
float GreedyReward(const Appraisal& appraisal, size_t count) {
  std::vector<float> best(std::min(count, appraisal.outlooks.size()));
  std::vector<float> means(appraisal.outlooks.size());
  std::ranges::transform(appraisal.outlooks, means.begin(), &Bandit::Outlook::mean);
  std::ranges::partial_sort_copy(means, best, std::greater{});
  float reward = 0;
  for (size_t position = 0; position < best.size(); ++position) {
    reward += best[position] * appraisal.curve.PositionEffect(position);
  }
  return reward;
}

std::vector<Offer> MakeOffers(const Tenant& tenant, Policy policy, std::span<const ItemIndex> items,
                              const Appraisal& appraisal) {
  std::vector<Offer> offers(items.size());
  const auto exposure = tenant.exposure.Read();
  const float per_member = 1 / static_cast<float>(std::max<size_t>(1, exposure->members()));
  for (size_t c = 0; c < items.size(); ++c) {
    const uint32_t shown = exposure->Count(items[c]);
    // Under `external`, equal bounds keep the caller's order.
    offers[c] = {.bound = policy == Policy::kExternal ? 0 : appraisal.outlooks[c].bound,
                 .shown = shown,
                 .rank = static_cast<float>(exposure->Rank(shown)) * per_member};
  }
  return offers;
}

MoobRule RuleFor(Policy policy, const Query& query, float greedy_reward, const Budget& budget) {
  MoobRule rule;
  rule.shortlist = query.candidate_ids.empty() ? std::max(kShortlist, 2 * query.count) : SIZE_MAX;
  if (Explores(policy)) rule.random_share = kRandomShare;
  if (policy == Policy::kMoob) rule.pool = kPaperPool;
  if (policy == Policy::kLongtail) {
    rule.price =
        static_cast<float>(budget.Price()) * greedy_reward / static_cast<float>(query.count);
  }
  return rule;
}

void FillDecision(const Tenant& tenant, const Candidates& candidates,
                  std::span<const float> log_shares, const Appraisal& appraisal,
                  const Selection& selection, Decision& decision) {
  for (const uint32_t c : selection.shortlist) {
    if (Raw(candidates.items[c]) < Candidates::kUnknown)
      decision.shortlist.push_back(candidates.items[c]);
  }
  decision.new_item_ids.assign(candidates.unknown_ids.begin(), candidates.unknown_ids.end());
  decision.context_effect = appraisal.context_effect;
  decision.slots.reserve(selection.picks.size());
  const auto catalog = tenant.catalog.Read();
  for (const auto [c, propensity] : selection.picks) {
    const ItemIndex item = candidates.items[c];
    const Bandit::Outlook& outlook = appraisal.outlooks[c];
    const float effect = appraisal.curve.PositionEffect(decision.slots.size());
    decision.served_reward += outlook.mean * effect;
    decision.slots.push_back(
        {.item_id = Raw(item) < Candidates::kUnknown
                        ? (*catalog)[item].item.id
                        : decision.new_item_ids[Raw(item) - Candidates::kUnknown],
         .score = outlook.mean,
         .propensity = propensity,
         .log_share = log_shares[c],
         .expected = outlook.shared * effect,
         .factor = outlook.factor});
  }
}

Decision Decide(const Tenant& tenant, const Guarded<Scenario>& scenario, Policy policy,
                const Query& query, Micros now, uint64_t seed) {
  const std::shared_ptr<const Model> model = tenant.PinModel();
  Audience audience = ReadAudience(tenant, query.visitor, model->sources.confidence);
  const Retrieval retrieval(model->sources, audience.profile);
  Random explorer(StableHash(query.visitor.Key(), tenant.counters.Read()->serial));
  Candidates candidates = FindCandidates(tenant, query, audience, retrieval, now,
                                         Explores(policy) ? &explorer : nullptr);
  // Ties go to the earlier candidate, and should not always be the same one.
  if (Explores(policy) && candidates.log_scores.empty()) explorer.Shuffle(candidates.items);
  const std::vector<float> log_shares = LogShares(tenant, scenario, *model, retrieval, candidates);

  Decision decision{.id = query.recommendation_id,
                    .visitor = query.visitor,
                    .scenario = query.scenario,
                    .policy = policy,
                    .context = WholeContext(query.context, std::move(audience.attributes))};
  const Appraisal appraisal =
      Appraise(*scenario.Read(), policy, decision.context, candidates.items, log_shares);
  decision.greedy_reward = GreedyReward(appraisal, query.count);
  MoobRule rule = RuleFor(policy, query, decision.greedy_reward, appraisal.budget);
  if (rule.price > 0 && candidates.newcomer)
    rule.guest =
        std::ranges::find(candidates.items, candidates.newcomer) - candidates.items.begin();
  Random random(seed);
  const Selection selection =
      Select(MakeOffers(tenant, policy, candidates.items, appraisal), query.count, rule, random);
  FillDecision(tenant, candidates, log_shares, appraisal, selection, decision);
  return decision;
}

}  // namespace

absl::StatusOr<Decision> Recommend(const Tenants& tenants, std::string_view tenant_name,
                                   const Query& query, Micros now, uint64_t seed) {
  // What is new answers as an empty one would, and is created when its decision is folded.
  RETURN_IF_ERROR(tenants.CheckRoom("tenant", tenant_name));
  const Tenant& tenant = tenants.FindOrEmpty(tenant_name);
  RETURN_IF_ERROR(tenant.scenarios.CheckRoom("scenario", query.scenario));
  const Guarded<Scenario>& scenario = tenant.scenarios.FindOrEmpty(query.scenario);
  const Policy usual = query.candidate_ids.empty() ? Policy::kLongtail : Policy::kLinUcb;
  const Policy policy = query.policy.value_or(scenario.Read()->settings.policy.value_or(usual));
  if (policy == Policy::kExternal && query.candidate_ids.empty()) {
    return Invalid("candidate_ids is required when the policy is external");
  }
  return Decide(tenant, scenario, policy, query, now, seed);
}

}  // namespace longtail
