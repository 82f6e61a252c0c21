// The commands that show or change settings, tenants and users.

#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "client/report/report.h"
#include "core/base/status.h"
#include "proto/convert/settings.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

absl::Status PrintSettings(const Common& common, const google::protobuf::Message& settings) {
  const Json json = ToJson(settings);
  Grid grid;
  for (const auto& [name, value] : json.items()) {
    grid.rows.push_back({name, value.is_string() ? value.get<std::string>() : value.dump()});
  }
  std::cout << (common.json ? Dump({{"settings", json}}) : ToText(grid));
  return absl::OkStatus();
}

absl::StatusOr<double> Number(const std::string& flag, const std::string& text) {
  double number = 0;
  if (absl::SimpleAtod(text, &number)) return number;
  return Invalid(flag, ": \"", text, "\" is not a number");
}

absl::Status ShowScenario(const Common& common, const std::string& name) {
  ASSIGN_OR_RETURN(const auto response, Connect(common).GetSettings());
  if (response.scenarios().contains(name)) {
    return PrintSettings(common, response.scenarios().at(name));
  }
  if (name != kDefaultName) {
    std::cerr << "warning: there is no such scenario yet; these are the defaults\n";
  }
  v1::ScenarioSettings defaults;
  Write(ScenarioSettings().Effective(), defaults);
  return PrintSettings(common, defaults);
}

absl::Status DeleteScenario(const Common& common, const std::string& name) {
  v1::DeleteScenarioRequest request;
  request.set_scenario(name);
  ASSIGN_OR_RETURN(const auto response, Connect(common).DeleteScenario(std::move(request)));
  return Print(common, response, response.deleted() ? "deleted\n" : "there is no such scenario\n");
}

// From name:policy=external:share=1:budget=0.1.
absl::Status ReadVariant(const std::string& text, v1::Variant& variant) {
  const std::vector<std::string> parts = absl::StrSplit(text, ':');
  variant.set_name(parts[0]);
  for (const std::string& part : std::span(parts).subspan(1)) {
    const auto [key, value] =
        std::pair<std::string, std::string>(absl::StrSplit(part, absl::MaxSplits('=', 1)));
    if (key == "policy") {
      variant.set_policy(value);
    } else if (key == "share" || key == "budget") {
      ASSIGN_OR_RETURN(const double number, Number("--variant", value));
      key == "share" ? variant.set_share(number) : variant.set_budget(number);
    } else {
      return Invalid("--variant has no parameter \"", key, "\"; it has policy, share and budget");
    }
  }
  return absl::OkStatus();
}

absl::Status Fill(const ScenarioFlags& flags, v1::ScenarioSettings& settings) {
  settings.set_policy(flags.policy);
  settings.set_similarity(flags.similarity);
  settings.set_reward_aggregation(flags.reward_aggregation);
  if (flags.budget) settings.set_budget(*flags.budget);
  if (flags.attribution_window) {
    settings.mutable_attribution_window()->set_seconds(*flags.attribution_window);
  }
  if (flags.count_on_impression) settings.set_count_on_impression(*flags.count_on_impression);
  if (flags.rest_after) settings.set_rest_after(*flags.rest_after);
  if (flags.rest_for) settings.mutable_rest_for()->set_seconds(*flags.rest_for);
  if (flags.allow_repeats) settings.set_allow_repeats(*flags.allow_repeats);
  if (flags.around_cart) settings.set_around_cart(*flags.around_cart);
  for (const auto& [behavior, reward] : flags.rewards) {
    ASSIGN_OR_RETURN((*settings.mutable_rewards())[behavior], Number("--reward", reward));
  }
  if (flags.end_experiment) settings.mutable_experiment();
  for (const std::string& variant : flags.variants) {
    RETURN_IF_ERROR(ReadVariant(variant, *settings.mutable_experiment()->add_variants()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunScenario(const Common& common, const ScenarioFlags& flags) {
  v1::UpdateScenarioRequest request;
  request.set_scenario(flags.name);
  request.set_preset(flags.preset);
  RETURN_IF_ERROR(Fill(flags, *request.mutable_settings()));
  if (flags.preset.empty() && request.settings().ByteSizeLong() == 0) {
    return flags.erase ? DeleteScenario(common, flags.name)
                       : ShowScenario(common, OrDefault(flags.name));
  }
  if (flags.erase) return Invalid("--delete takes no settings");
  ASSIGN_OR_RETURN(const auto response, Connect(common).UpdateScenario(std::move(request)));
  return PrintSettings(common, response.settings());
}

absl::Status RunTenantSettings(const Common& common, const TenantFlags& flags) {
  if (flags.goal.empty() && flags.unlisted_items.empty() && flags.behaviors.empty()) {
    ASSIGN_OR_RETURN(const auto response, Connect(common).GetSettings());
    return PrintSettings(common, response.settings());
  }
  v1::UpdateTenantRequest request;
  request.mutable_settings()->set_goal(flags.goal);
  request.mutable_settings()->set_unlisted_items(flags.unlisted_items);
  for (const auto& [name, meaning] : flags.behaviors) {
    const auto [like, reward] =
        std::pair<std::string, std::string>(absl::StrSplit(meaning, absl::MaxSplits(':', 1)));
    v1::TenantSettings::Behavior& behavior =
        (*request.mutable_settings()->mutable_behaviors())[name];
    behavior.set_like(like);
    if (reward.empty()) continue;
    ASSIGN_OR_RETURN(const double number, Number("--behavior", reward));
    behavior.set_reward(number);
  }
  ASSIGN_OR_RETURN(const auto response, Connect(common).UpdateTenant(std::move(request)));
  return PrintSettings(common, response.settings());
}

absl::Status RunListTenants(const Common& common) {
  ASSIGN_OR_RETURN(const auto response, Connect(common).ListTenants());
  Grid grid;
  for (const std::string& name : response.tenants()) grid.rows.push_back({name});
  return Print(common, response, ToText(grid));
}

absl::Status RunDeleteTenant(const Common& common, const std::string& name) {
  if (name.empty()) return Invalid("the tenant's name is empty");
  v1::DeleteTenantRequest request;
  request.set_tenant(name);
  ASSIGN_OR_RETURN(const auto response, Connect(common).DeleteTenant(std::move(request)));
  return Print(common, response, response.deleted() ? "deleted\n" : "there is no such tenant\n");
}

absl::Status RunMergeUsers(const Common& common, const UserFlags& flags) {
  v1::MergeUsersRequest request;
  request.set_from_user_id(flags.user);
  request.set_into_user_id(flags.into);
  ASSIGN_OR_RETURN(const auto response, Connect(common).MergeUsers(std::move(request)));
  return Print(common, response,
               absl::StrCat("merged, with ", response.moved_events(), " events\n"));
}

absl::Status RunExportUser(const Common& common, const UserFlags& flags) {
  v1::ExportUserRequest request;
  request.set_user_id(flags.user);
  ASSIGN_OR_RETURN(const auto response, Connect(common).ExportUser(std::move(request)));
  return Print(common, response, ToJson(response).dump(2) + "\n");
}

absl::Status RunDeleteUser(const Common& common, const UserFlags& flags) {
  v1::DeleteUserRequest request;
  flags.is_session ? request.set_session_id(flags.user) : request.set_user_id(flags.user);
  ASSIGN_OR_RETURN(const auto response, Connect(common).DeleteUser(std::move(request)));
  return Print(
      common, response,
      response.deleted() ? "deleted\n" : "no history was kept; the id is refused from now on\n");
}

}  // namespace longtail
