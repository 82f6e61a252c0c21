#include "proto/convert/lists.h"

#include "core/base/limits.h"
#include "core/engine/validation.h"
#include "longtail/storage/v1/record.pb.h"
#include "proto/convert/filters.h"
#include "proto/convert/tokens.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

std::string PagePurpose(const Query& query) { return "page of " + query.scenario; }

absl::Status ReadCandidates(const v1::RecommendRequest& request, Query& query) {
  if (request.candidates().empty()) return absl::OkStatus();
  if (!query.candidate_ids.empty()) return Invalid("give candidates or candidate_ids, not both");
  RETURN_IF_ERROR(CheckSize("candidates", request.candidates_size(), limits::kCandidates));
  for (const v1::Candidate& candidate : request.candidates()) {
    RETURN_IF_ERROR(CheckId("candidates.item_id", candidate.item_id()));
    query.candidate_ids.push_back(candidate.item_id());
    ASSIGN_OR_RETURN(query.candidate_attributes.emplace_back(),
                     ReadAttributes("candidates.attributes", candidate.attributes()));
  }
  return absl::OkStatus();
}

absl::Status ReadRules(const v1::RecommendRequest& request, Query& query) {
  FilterReader reader;
  if (request.filter().kind_case() != v1::Filter::KIND_NOT_SET) {
    auto filter = reader.Read(request.filter());
    RETURN_IF_ERROR(Within("filter", filter.status()));
    query.filter = *std::move(filter);
  }
  RETURN_IF_ERROR(CheckSize("boosts", request.boosts_size(), limits::kBoosts));
  for (const v1::Boost& boost : request.boosts()) {
    auto filter = reader.Read(boost.filter());
    RETURN_IF_ERROR(Within("boosts.filter", filter.status()));
    query.boosts.push_back({*std::move(filter), boost.factor()});
  }
  if (request.has_cap()) {
    query.cap = {request.cap().attribute(), static_cast<size_t>(request.cap().max_items())};
  }
  return absl::OkStatus();
}

absl::Status ReadPage(const std::string& token, Query& query) {
  if (token.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string content, OpenToken("page_token", PagePurpose(query), token));
  storage::v1::Page page;
  if (!page.ParseFromString(content)) return Invalid("page_token cannot be read");
  query.paged_ids = {std::from_range, page.item_ids()};
  return CheckIds("page_token", query.paged_ids, limits::kExclusions);
}

std::string NextPageToken(const Query& query, const Decision& decision) {
  // Under a cap, a page can be short although items are left.
  const bool last = decision.slots.size() < (query.cap ? 1 : query.count);
  if (last || query.paged_ids.size() + decision.slots.size() > limits::kExclusions) return "";
  storage::v1::Page page;
  page.mutable_item_ids()->Assign(query.paged_ids.begin(), query.paged_ids.end());
  for (const Slot& slot : decision.slots) page.add_item_ids(slot.item_id);
  return MakeToken(PagePurpose(query), page.SerializeAsString());
}

void WriteExplanation(const Explanation& explanation, v1::Explanation& message) {
  message.set_source(std::string(kSourceNames[static_cast<size_t>(explanation.source)]));
  message.set_blend_share(explanation.blend_share);
  message.set_shared_reward(explanation.shared_reward);
  message.set_arm_correction(explanation.arm_correction);
  message.set_boost(explanation.boost);
  message.set_exploration(explanation.exploration);
  message.set_exposure_price(explanation.exposure_price);
  message.set_random(explanation.random);
}

}  // namespace

absl::StatusOr<Query> Read(const v1::RecommendRequest& request) {
  Query query{.visitor = {request.user_id(), request.session_id()},
              .scenario = OrDefault(request.scenario()),
              .candidate_ids = {std::from_range, request.candidate_ids()},
              .candidate_scores = {std::from_range, request.candidate_scores()},
              .external_ids = {std::from_range, request.external_ids()},
              .exclude_ids = {std::from_range, request.exclude_ids()},
              .similar_to = {std::from_range, request.similar_to()},
              .incognito = request.incognito(),
              .explain = request.explain(),
              .dry_run = request.dry_run(),
              .recommendation_id = request.recommendation_id()};
  if (request.count() != 0) query.count = static_cast<size_t>(request.count());
  if (request.has_allow_repeats()) query.allow_repeats = request.allow_repeats();
  ASSIGN_OR_RETURN(query.context, ReadAttributes("context", request.context()));
  ASSIGN_OR_RETURN(query.policy, ReadChoice<Policy>("policy", request.policy(), kPolicyNames));
  ASSIGN_OR_RETURN(query.similarity,
                   ReadChoice<Similarity>("similarity", request.similarity(), kSimilarityNames));
  RETURN_IF_ERROR(ReadCandidates(request, query));
  RETURN_IF_ERROR(ReadRules(request, query));
  RETURN_IF_ERROR(Check(query));
  RETURN_IF_ERROR(ReadPage(request.page_token(), query));
  return query;
}

void Write(const Query& query, v1::RecommendRequest& request) {
  request.set_user_id(query.visitor.user_id);
  request.set_count(static_cast<int32_t>(query.count));
  request.set_dry_run(query.dry_run);
  request.set_recommendation_id(query.recommendation_id);
  WriteAttributes(query.context, *request.mutable_context());
  request.mutable_candidate_ids()->Assign(query.candidate_ids.begin(), query.candidate_ids.end());
  request.mutable_candidate_scores()->Assign(query.candidate_scores.begin(),
                                             query.candidate_scores.end());
  if (query.allow_repeats) request.set_allow_repeats(*query.allow_repeats);
  if (query.policy) request.set_policy(std::string(Name(*query.policy)));
}

void Write(const Query& query, const Decision& decision, v1::RecommendResponse& response) {
  response.set_recommendation_id(decision.id);
  response.set_variant(decision.variant);
  response.mutable_warnings()->Assign(decision.warnings.begin(), decision.warnings.end());
  response.set_next_page_token(NextPageToken(query, decision));
  for (size_t position = 0; position < decision.slots.size(); ++position) {
    const Slot& slot = decision.slots[position];
    v1::RecommendedItem& item = *response.add_items();
    item.set_item_id(slot.item_id);
    item.set_score(slot.score);
    item.set_propensity(slot.propensity);
    if (query.explain) {
      WriteExplanation(decision.explanations[position], *item.mutable_explanation());
    }
  }
}

void Write(const KeptDecision& kept, const Catalog& catalog, v1::Decision& message) {
  const Decision& decision = kept.decision;
  message.set_recommendation_id(decision.id);
  WriteTime(kept.served, *message.mutable_time());
  message.set_user_id(decision.visitor.user_id);
  message.set_session_id(decision.visitor.session_id);
  message.set_scenario(decision.scenario);
  message.set_policy(std::string(Name(decision.policy)));
  message.set_variant(decision.variant);
  WriteAttributes(decision.context, *message.mutable_context());
  for (size_t position = 0; position < decision.slots.size(); ++position) {
    v1::Decision::Slot& slot = *message.add_items();
    const KeptDecision::Earnings earnings = kept.EarningsBefore(position, UINT64_MAX);
    slot.set_item_id(decision.slots[position].item_id);
    slot.set_score(decision.slots[position].score);
    slot.set_propensity(decision.slots[position].propensity);
    slot.set_reward(earnings.total.value_or(0));
    slot.set_unseen(decision.counts_on_impression && !earnings.first);
  }
  for (const ItemIndex item : decision.shortlist) message.add_shortlist(catalog[item].item.id);
  for (const Item& item : decision.candidates) {
    v1::Candidate& candidate = *message.add_candidates();
    candidate.set_item_id(item.id);
    WriteAttributes(item.attributes, *candidate.mutable_attributes());
  }
}

}  // namespace longtail
