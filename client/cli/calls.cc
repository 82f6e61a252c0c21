// The commands that ask for a list, send an event, or train.

#include <future>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "client/formats/catalog_file.h"
#include "client/report/report.h"
#include "core/base/status.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

// Titles, for those of the items that have one.
std::map<std::string, std::string> Titles(const Client& client, const v1::RecommendResponse& list) {
  v1::GetItemsRequest request;
  for (const v1::RecommendedItem& item : list.items()) request.add_item_ids(item.item_id());
  const v1::GetItemsResponse described = client.GetItems(request).value_or(v1::GetItemsResponse());
  std::map<std::string, std::string> titles;
  for (const v1::Item& item : described.items()) {
    std::string best;  // By their spellings, a title beats a name, and a name a description.
    for (const auto& [name, value] : item.attributes().fields()) {
      if (!IsTitle(name) || Squeeze(name) < best) continue;
      best = Squeeze(name);
      titles[item.item_id()] = value.string_value();
    }
  }
  return titles;
}

void PrintWarnings(const google::protobuf::RepeatedPtrField<std::string>& warnings) {
  for (const std::string& warning : warnings)
    std::cerr << "warning: " << Printable(warning) << "\n";
}

absl::Status AddRules(const RecommendFlags& flags, v1::RecommendRequest& request) {
  Numbers numbers(",");
  for (const auto& [name, value] : flags.context) {
    (*request.mutable_context()->mutable_fields())[name] = CellValue(value, numbers);
  }
  for (const auto& [name, text] : flags.where) {
    v1::Filter::Values& condition =
        *request.mutable_filter()->mutable_all_of()->add_filters()->mutable_one_of();
    const google::protobuf::Value value = CellValue(text, numbers);
    condition.set_attribute(name);
    *condition.mutable_values() = value.list_value().values();
    if (!value.has_list_value()) *condition.add_values() = value;
    if (value.has_number_value() || value.has_bool_value()) {
      condition.add_values()->set_string_value(text);
    }
  }
  for (const auto& [name, text] : flags.cap) {
    int32_t most = 0;
    if (flags.cap.size() > 1 || !absl::SimpleAtoi(text, &most)) {
      return Invalid("--cap takes one ATTRIBUTE=COUNT");
    }
    request.mutable_cap()->set_attribute(name);
    request.mutable_cap()->set_max_items(most);
  }
  v1::RecommendRequest more;
  RETURN_IF_ERROR(ParseRequest(flags.request, more));
  if (more.has_filter() && request.has_filter()) {
    return Invalid("give --where or a filter in --request, not both");
  }
  request.MergeFrom(more);
  return absl::OkStatus();
}

std::string ShowList(const v1::RecommendResponse& list, std::map<std::string, std::string> titles) {
  Grid grid{absl::StrCat("recommendation ", list.recommendation_id(),
                         list.variant().empty() ? "" : ", variant ", list.variant()),
            {{"item", "score", "propensity"}}};
  if (list.items(0).has_explanation()) {
    grid.rows[0].insert(grid.rows[0].end(),
                        {"source", "share", "shared", "arm", "boost", "explore", "price"});
  }
  if (!titles.empty()) grid.rows[0].emplace_back("title");
  for (const v1::RecommendedItem& item : list.items()) {
    std::vector<std::string>& row = grid.rows.emplace_back(
        std::vector{item.item_id(), Show(item.score()), Show(item.propensity())});
    if (const v1::Explanation& why = item.explanation(); item.has_explanation()) {
      row.insert(row.end(), {why.source(), Show(why.blend_share()), Show(why.shared_reward()),
                             Show(why.arm_correction()), Show(why.boost()), Show(why.exploration()),
                             Show(why.exposure_price())});
    }
    row.push_back(titles[item.item_id()]);
  }
  return ToText(grid);
}

}  // namespace

absl::Status RunRecommend(const Common& common, const RecommendFlags& flags) {
  v1::RecommendRequest request;
  request.set_user_id(flags.user);
  request.set_session_id(flags.session);
  request.set_count(flags.count);
  request.set_scenario(flags.scenario);
  request.set_policy(flags.policy);
  request.mutable_candidate_ids()->Assign(flags.candidates.begin(), flags.candidates.end());
  request.mutable_exclude_ids()->Assign(flags.exclude.begin(), flags.exclude.end());
  request.mutable_external_ids()->Assign(flags.external.begin(), flags.external.end());
  request.mutable_similar_to()->Assign(flags.similar_to.begin(), flags.similar_to.end());
  request.set_similarity(flags.similarity);
  request.set_page_token(flags.page_token);
  request.set_recommendation_id(flags.recommendation_id);
  if (flags.allow_repeats) request.set_allow_repeats(*flags.allow_repeats);
  request.set_incognito(flags.incognito);
  request.set_explain(flags.explain);
  request.set_dry_run(flags.dry_run);
  RETURN_IF_ERROR(AddRules(flags, request));

  const Client client = Connect(common);
  ASSIGN_OR_RETURN(const v1::RecommendResponse list, client.Recommend(std::move(request)));
  PrintWarnings(list.warnings());
  return Print(common, list,
               list.items().empty() || common.json ? "No item is eligible.\n"
                                                   : ShowList(list, Titles(client, list)));
}

absl::Status RunFeedback(const Common& common, const FeedbackFlags& flags) {
  v1::FeedbackRequest request;
  v1::Event& event = *request.add_events();
  event.set_user_id(flags.user);
  event.set_item_id(flags.item);
  event.set_behavior(flags.behavior);
  event.set_session_id(flags.session);
  event.set_event_id(flags.event_id);
  event.set_recommendation_id(flags.recommendation_id);
  event.set_value(flags.value);
  if (flags.reward) event.set_reward(*flags.reward);
  if (!flags.time.empty()) {
    ASSIGN_OR_RETURN(const Micros time, Times().Read(flags.time));
    WriteTime(time, *event.mutable_time());
  }
  ASSIGN_OR_RETURN(const v1::FeedbackResponse response,
                   Connect(common).Feedback(std::move(request)));
  PrintWarnings(response.warnings());
  if (response.rejected().empty()) {
    return Print(common, response, response.duplicates() > 0 ? "duplicate\n" : "accepted\n");
  }
  RETURN_IF_ERROR(Print(common, response, ""));
  return Invalid(response.rejected(0).reason());
}

absl::Status RunTrain(const Common& common) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return absl::StrFormat(
        "%.1f s", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  };
  auto training = std::async(std::launch::async, [&] { return Connect(common).Train(); });
  for (Progress progress("training");
       training.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready;) {
    progress.Update(0, elapsed());
  }
  ASSIGN_OR_RETURN(const v1::TrainResponse response, training.get());
  return Print(common, response, "trained in " + elapsed() + "\n");
}

}  // namespace longtail
