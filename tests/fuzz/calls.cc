// The request path of a real node: an input's first byte picks the call and the form of the rest.

#include <spdlog/spdlog.h>

#include <cmath>
#include <filesystem>
#include <future>

#include "core/base/unique.h"
#include "longtail/v1/recommender.pb.h"
#include "proto/wire/json.h"
#include "server/log/local_log.h"
#include "server/rpc/methods.h"
#include "server/rpc/parse.h"
#include "server/runtime/node.h"
#include "tests/fuzz/fuzz.h"

namespace longtail {
namespace {

constexpr uint8_t kInJson = 128;

struct FuzzedNode {
  FuzzedNode() {
    spdlog::set_level(spdlog::level::off);
    google::protobuf::SetLogHandler(nullptr);
    auto state = *State::Open({directory, 1 << 26, std::chrono::seconds(5)});
    auto log = std::make_unique<LocalLog>(*state);
    node.emplace(std::move(state), std::move(log), 1);
  }

  std::string directory = std::filesystem::temp_directory_path() / ("longtail-fuzz-" + UniqueId());
  std::optional<Node> node;
};

Node& TheNode() {
  static auto* const kFuzzed = [] {
    auto* fuzzed = new FuzzedNode;
    static FuzzedNode* const kOwn = fuzzed;
    std::ignore = std::atexit([] {
      kOwn->node.reset();
      std::filesystem::remove_all(kOwn->directory);
    });
    return fuzzed;
  }();
  return *kFuzzed->node;
}

void FuzzCall(uint8_t choice, std::string_view body) {
  const Method& method = Methods()[choice % kInJson % Methods().size()];
  google::protobuf::Arena arena;
  Method::Message* request = method.request->New(&arena);
  Method::Message* response = method.response->New(&arena);
  if (!(choice >= kInJson ? ParseJsonRequest(body, *request) : ParseRequest(body, *request)).ok()) {
    return;
  }
  const auto answer = std::make_shared<std::promise<absl::Status>>();
  method.handle(TheNode(), {}, *request, *response,
                [answer](const absl::Status& status) { answer->set_value(status); });
  const absl::Status status = answer->get_future().get();
  Require(!absl::IsInternal(status) && !absl::IsDataLoss(status), "no call breaks the server");
  std::string text;
  Require(!status.ok() || WriteJson(*response, text).ok(), "a response has a JSON form");
  if (const auto* list = dynamic_cast<v1::RecommendResponse*>(response)) {
    for (const v1::RecommendedItem& item : list->items()) {
      Require(std::isfinite(item.score()) && item.propensity() > 0 && item.propensity() <= 1,
              "scores and propensities are in range");
    }
  }
}

}  // namespace

std::vector<std::string> FuzzSeeds() {
  const std::multimap<std::string, std::string> examples = {
      {"UpdateItems",
       R"({"items": [{"item_id": "a", "attributes": {"price": null, "size": {"w": 2}},
                                    "hidden": false, "clear_available_from": true}]})"},
      {"UpdateUsers",
       R"({"users": [{"user_id": "u", "attributes": {"tags": []}, "replace": true}]})"},
      {"DeleteScenario", R"({"scenario": "home"})"},
      {"UpsertItems",
       R"({"items": [{"item_id": "a", "attributes": {"price": 2, "tags": ["x", "y"], "size": {"w": 1}}},
          {"item_id": "b", "hidden": false, "available_until": "2099-01-01T00:00:00Z"}, {"item_id": "c"}]})"},
      {"UpsertUsers", R"({"users": [{"user_id": "u", "attributes": {"age": 30, "land": "de"}}]})"},
      {"Feedback",
       R"({"events": [{"user_id": "u", "item_id": "a", "behavior": "purchase", "value": 3, "time": "2024-01-01T00:00:00Z"},
          {"session_id": "s", "item_id": "b", "behavior": "view", "event_id": "e"}]})"},
      {"Feedback", R"({"events": [{"recommendation_id": "r", "item_id": "a", "reward": 0.5}]})"},
      {"Recommend",
       R"({"user_id": "u", "session_id": "s", "count": 2, "context": {"hour": 3.5, "on": "web"}, "recommendation_id": "r", "explain": true})"},
      {"Recommend",
       R"({"candidate_ids": ["a", "z"], "candidate_scores": [0.1, 0.2], "policy": "moob", "exclude_ids": ["b"], "recommendation_id": "r"})"},
      {"Recommend",
       R"({"candidates": [{"item_id": "y", "attributes": {"k": 1}}], "cap": {"attribute": "k", "max_items": 1}})"},
      {"Recommend",
       R"({"similar_to": ["a"], "similarity": "bought_together", "external_ids": ["c"], "cap": {"attribute": "tags", "max_items": 1}})"},
      {"Recommend",
       R"({"filter": {"any_of": {"filters": [{"range": {"attribute": "price", "max": 9}}, {"negation": {"has_all": {"attribute": "tags", "values": ["x"]}}}]}},
          "boosts": [{"filter": {"equals": {"attribute": "price", "value": 2}}, "factor": 2}]})"},
      {"UpdateScenario",
       R"({"preset": "home", "settings": {"budget": 0.1, "rewards": {"view": 2}, "count_on_impression": true, "attribution_window": "60s",
          "experiment": {"variants": [{"name": "a", "policy": "greedy"}, {"name": "b", "share": 2}]}}})"},
      {"UpdateTenant",
       R"({"settings": {"goal": "cart", "behaviors": {"share": {"like": "favorite", "reward": 3}}}})"},
      {"MergeUsers", R"({"from_user_id": "v", "into_user_id": "u"})"},
      {"DeleteUser", R"({"user_id": "gone"})"},
      {"DeleteItems", R"({"item_ids": ["c"]})"},
      {"ExportUser", R"({"user_id": "u"})"},
      {"InspectItem", R"({"item_id": "a"})"},
      {"InspectUser", "{}"},
      {"GetStats", R"({"digest": true})"},
      {"ExportEmbeddings", "{}"}};
  std::vector<std::string> seeds;
  for (size_t choice = 0; choice < Methods().size(); ++choice) {
    const Method& method = Methods()[choice];
    for (const auto& [name, json] : examples) {
      if (name != method.descriptor->name()) continue;
      const std::unique_ptr<Method::Message> request(method.request->New());
      Require(ParseJsonRequest(json, *request).ok(), "an example is a request");
      seeds.push_back(static_cast<char>(choice) + request->SerializeAsString());
      seeds.push_back(static_cast<char>(choice + kInJson) + json);
    }
  }
  return seeds;
}

}  // namespace longtail

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) longtail::FuzzCall(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
