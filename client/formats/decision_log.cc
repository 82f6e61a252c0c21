#include "client/formats/decision_log.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "absl/strings/match.h"
#include "client/formats/open_bandit_log.h"
#include "client/formats/yahoo_log.h"
#include "formats/table.h"
#include "longtail/v1/recommender.pb.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

// Only a list's first slot counts: a later one's propensity depends on the slots before it.
class ExportedLog : public DecisionLog {
 public:
  ExportedLog(std::unique_ptr<Lines> lines, std::string scenario)
      : lines_(std::move(lines)), scenario_(std::move(scenario)) {}

  absl::StatusOr<bool> Next(LoggedRound& round) override {
    for (Lines::Line line;;) {
      ASSIGN_OR_RETURN(const bool more, lines_->NextFilled(line));
      if (!more) return false;
      v1::Decision decision;
      google::protobuf::util::JsonParseOptions options;
      options.ignore_unknown_fields = true;
      if (!google::protobuf::util::JsonStringToMessage(line.text, &decision, options).ok() ||
          decision.items().empty()) {
        return Invalid("line ", line.number,
                       " is not a decision as longtail export decisions writes them");
      }
      if ((!scenario_.empty() && decision.scenario() != scenario_) || decision.items(0).unseen()) {
        continue;
      }
      RETURN_IF_ERROR(Within(absl::StrCat("line ", line.number), Read(decision, round)));
      return true;
    }
  }

  double Progress() const override { return lines_->Progress(); }

 private:
  absl::Status Read(const v1::Decision& decision, LoggedRound& round) {
    ASSIGN_OR_RETURN(const Micros time, ReadTime("time", decision.time()));
    ASSIGN_OR_RETURN(Attributes context, ReadAttributes("context", decision.context()));
    Visit& visit = Begin(round, time);
    Describe(visit, std::move(context));
    if (const std::string key = Visitor{decision.user_id(), decision.session_id()}.Key();
        !key.empty()) {
      visit.user = users_.Intern(key);
    }
    for (const std::string& id : decision.shortlist()) visit.candidates.push_back(Meet(id, round));
    round.item = Meet(decision.items(0).item_id(), round);
    round.propensity = decision.items(0).propensity();
    round.reward = decision.items(0).reward();
    return Check(round);
  }

  std::unique_ptr<Lines> lines_;
  std::string scenario_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<DecisionLog>> DecisionLog::Open(const FileOptions& options,
                                                               const std::string& scenario) {
  ASSIGN_OR_RETURN(auto lines, Lines::Open(options));
  Lines::Line first;
  ASSIGN_OR_RETURN(const bool any, lines->NextFilled(first));
  if (!any) return Invalid("is empty");
  lines->PutBack(first);
  if (absl::StrContains(first.text, "\"items\"")) {
    return std::make_unique<ExportedLog>(std::move(lines), scenario);
  }
  if (!scenario.empty()) return Invalid("has no scenarios; --scenario is for a decision export");
  if (absl::StrContains(first.text, " |user")) return OpenYahooLog(std::move(lines));
  if (!std::filesystem::is_regular_file(options.path)) {
    return Invalid("is a table, which is read twice, so it cannot be a pipe");
  }
  return OpenOpenBanditLog(options);
}

Visit& DecisionLog::Begin(LoggedRound& round, Micros time) {
  time_ = std::max(time_, time);  // The engine's clock never goes back.
  auto visit = std::make_shared<Visit>(Visit{.round = rounds_++, .time = time_});
  round = {.visit = visit};
  return *visit;
}

ItemIndex DecisionLog::Meet(std::string_view id, LoggedRound& round) {
  if (const auto known = items_.Find(id)) return *known;
  return round.arrivals.emplace_back(Arrival{items_.Intern(id)}).item;
}

void DecisionLog::Describe(Visit& visit, Attributes context) {
  features_.Learn(context);
  visit.x = features_.Encode(context);
  visit.context = std::move(context);
}

absl::Status DecisionLog::Check(const LoggedRound& round) {
  if (!(round.propensity > 0 && round.propensity <= 1)) {
    return Invalid("the propensity must be above 0 and at most 1, not ", round.propensity);
  }
  if (!(std::abs(round.reward) <= limits::kReward)) {
    return Invalid("the reward must be within ±", limits::kReward, ", not ", round.reward);
  }
  if (round.visit->candidates.size() > limits::kCandidates) {
    return Invalid("there are over ", limits::kCandidates, " items on offer");
  }
  if (std::ranges::count(round.visit->candidates, round.item) != 1) {
    return Invalid("the item shown must be on offer, once");
  }
  return absl::OkStatus();
}

}  // namespace longtail
