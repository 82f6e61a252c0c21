#include "core/engine/advice.h"

#include <ranges>

#include "absl/strings/str_format.h"
#include "core/engine/crowds.h"

namespace longtail {
namespace {

// With fewer lists than this, silence and costs may be chance.
constexpr uint64_t kEnoughLists = 100;

std::string AdviseScenario(const Scenario& scenario) {
  if (scenario.decisions < kEnoughLists) return "";
  if (scenario.impressions == 0) {
    return "counts showings on their impressions, and has received none. Send impression events, "
           "or turn count_on_impression off.";
  }
  if (scenario.rewarded_impressions == 0) {
    return "has never received a click, so its bandit cannot learn. Send clicks to Feedback with "
           "the list's recommendation_id.";
  }
  if (!scenario.bandit.hears_rewards()) {
    return "has stopped receiving clicks, and its bandit waits for them. Check what sends them.";
  }
  const double budget = scenario.settings.Budget();
  if (scenario.budget.lists > 50 * kEnoughLists && scenario.budget.Cost() > (2 * budget) + 0.02) {
    return absl::StrFormat(
        "gives up %.0f%% of its expected reward, against a budget of %.0f%%. Lists that are short, "
        "or have few eligible items, leave little to choose from.",
        100 * scenario.budget.Cost(), 100 * budget);
  }
  return "";
}

}  // namespace

std::vector<std::string> Advise(const Tenant& tenant) {
  std::vector<std::string> advice;
  const Counters counters = *tenant.counters.Read();
  const size_t items = tenant.catalog.Read()->listed();
  if (items > 0 && tenant.exposure.Read()->members() == 0) {
    advice.emplace_back("Every item is hidden or unavailable, so lists are empty.");
  }
  if (items > 0 && counters.events == 0) {
    advice.emplace_back(
        "No events have arrived, so lists are not personal. Import past ones with `longtail import "
        "events`, and send new ones to Feedback.");
  }
  if (counters.events >= kEnoughLists && counters.actions > 0 && tenant.users.Read()->size() == 0) {
    advice.emplace_back("No event names a user or a session, so everyone gets what is trending.");
  }
  for (const UserIndex crowd : FindCrowds(tenant) | std::views::take(5)) {
    const Visitor visitor = Visitor::OfKey(tenant.users.Read()->Key(crowd));
    advice.push_back(absl::StrCat(
        "The id \"", visitor.user_id, visitor.session_id,
        "\" behaves like many people, so its visitors are treated as anonymous, or by their "
        "sessions. For a guest, send a session_id of their own and no user_id."));
  }
  if (counters.born == 0) {
    advice.emplace_back(
        "Nothing has been written to this tenant. If that is a surprise, check its name.");
  }
  uint64_t rewarded = 0;
  for (const auto& [name, guarded] : tenant.scenarios.List()) {
    const auto scenario = guarded->Read();
    rewarded += scenario->rewarded_impressions;
    if (const std::string text = AdviseScenario(*scenario); !text.empty()) {
      advice.push_back(absl::StrCat("The scenario \"", name, "\" ", text));
    }
  }
  if (counters.unmatched_rewards > 10 + (rewarded / 10)) {
    advice.push_back(absl::StrCat(
        counters.unmatched_rewards,
        " events named a list that is unknown or did not show their item. Check that they carry "
        "the tenant and the recommendation_id of their list, and that it was no dry run."));
  }
  return advice;
}

}  // namespace longtail
