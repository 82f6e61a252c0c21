#include "core/engine/validation.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "core/base/limits.h"
#include "core/base/names.h"

namespace longtail {
namespace {

// Written so that a NaN fails.
absl::Status CheckRange(std::string_view field, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return Invalid(Absl(field), " must be from ", least, " to ", most, ", not ", value);
}

absl::Status CheckAttributes(std::string_view field, const Attributes& attributes) {
  RETURN_IF_ERROR(CheckSize(field, attributes.size(), limits::kAttributeValues));
  size_t bytes = 0;
  for (const Attribute& attribute : attributes) {
    if (attribute.name.empty() || attribute.name.size() > limits::kIdBytes) {
      return Invalid(Absl(field), " has a name that is empty or over ", limits::kIdBytes, " bytes");
    }
    const auto* number = std::get_if<double>(&attribute.value);
    if (number != nullptr && !(std::abs(*number) <= 1e100)) {
      return Invalid(Absl(field), ".", attribute.name, " must be a finite number within ±1e100");
    }
    const auto* text = std::get_if<std::string>(&attribute.value);
    bytes += attribute.name.size() + (text != nullptr ? text->size() : sizeof(double));
  }
  if (bytes <= limits::kAttributeBytes) return absl::OkStatus();
  return Invalid(Absl(field), " has ", bytes, " bytes; the limit is ", limits::kAttributeBytes);
}

absl::Status CheckVisitor(const Visitor& visitor) {
  RETURN_IF_ERROR(CheckOptionalId("user_id", visitor.user_id));
  return CheckOptionalId("session_id", visitor.session_id);
}

}  // namespace

absl::Status CheckId(std::string_view field, std::string_view id) {
  return id.empty() ? Invalid(Absl(field), " is required") : CheckOptionalId(field, id);
}

absl::Status CheckOptionalId(std::string_view field, std::string_view id) {
  if (id.size() <= limits::kIdBytes) return absl::OkStatus();
  return Invalid(Absl(field), " has ", id.size(), " bytes; the limit is ", limits::kIdBytes);
}

absl::Status CheckIds(std::string_view field, const std::vector<std::string>& ids, size_t most) {
  RETURN_IF_ERROR(CheckSize(field, ids.size(), most));
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!CheckId(field, ids[i]).ok()) {
      return CheckId(absl::StrCat(Absl(field), "[", i, "]"), ids[i]);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckName(std::string_view field, std::string_view name) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (!name.empty() && name.size() <= limits::kNameBytes && std::ranges::all_of(name, plain)) {
    return absl::OkStatus();
  }
  return Invalid(Absl(field), " must be at most ", limits::kNameBytes,
                 " letters, digits, '_', '-' or '.'");
}

absl::Status CheckSize(std::string_view field, size_t size, size_t most) {
  if (size <= most) return absl::OkStatus();
  return Invalid(Absl(field), " has ", size, " values; the limit is ", most);
}

absl::Status Check(const Query& query) {
  RETURN_IF_ERROR(CheckVisitor(query.visitor));
  RETURN_IF_ERROR(CheckRange("count", static_cast<double>(static_cast<int64_t>(query.count)), 1,
                             limits::kCount));
  RETURN_IF_ERROR(CheckName("scenario", query.scenario));
  RETURN_IF_ERROR(CheckOptionalId("recommendation_id", query.recommendation_id));
  RETURN_IF_ERROR(CheckAttributes("context", query.context));
  RETURN_IF_ERROR(CheckIds("candidate_ids", query.candidate_ids, limits::kCandidates));
  if (!query.candidate_scores.empty() &&
      query.candidate_scores.size() != query.candidate_ids.size()) {
    return Invalid("candidate_scores must have one value for each of candidate_ids");
  }
  for (const double score : query.candidate_scores) {
    if (!(score > 0 && std::isfinite(score))) {
      return Invalid("candidate_scores must be finite and above 0, not ", score);
    }
  }
  for (const Attributes& attributes : query.candidate_attributes) {
    RETURN_IF_ERROR(CheckAttributes("candidates.attributes", attributes));
  }
  for (const Boost& boost : query.boosts) {
    RETURN_IF_ERROR(CheckRange("boosts.factor", boost.factor, 1e-6, 1e6));
  }
  if (query.cap) {
    RETURN_IF_ERROR(CheckId("cap.attribute", query.cap->attribute));
    RETURN_IF_ERROR(CheckRange("cap.max_items",
                               static_cast<double>(static_cast<int64_t>(query.cap->most)), 1,
                               limits::kCount));
  }
  RETURN_IF_ERROR(CheckIds("external_ids", query.external_ids, limits::kCandidates));
  RETURN_IF_ERROR(CheckIds("similar_to", query.similar_to, limits::kSeeds));
  return CheckIds("exclude_ids", query.exclude_ids, limits::kExclusions);
}

absl::Status Check(const Event& event, Micros now) {
  RETURN_IF_ERROR(CheckOptionalId("event_id", event.id));
  RETURN_IF_ERROR(CheckVisitor(event.visitor));
  RETURN_IF_ERROR(CheckOptionalId("recommendation_id", event.recommendation_id));
  const bool answers_a_list = !event.recommendation_id.empty();
  RETURN_IF_ERROR((answers_a_list ? CheckOptionalId : CheckId)("item_id", event.item_id));
  if (!event.behavior && !event.reward) {
    return Invalid("behavior is required, unless reward is set");
  }
  if (event.time && *event.time < 0) return Invalid("time is before 1970");
  if (event.time && *event.time > now + limits::kClockSkew) {
    return Invalid("time is more than a day in the future");
  }
  RETURN_IF_ERROR(CheckRange("value", event.value, -limits::kValue, limits::kValue));
  return CheckRange("reward", event.reward.value_or(0), -limits::kReward, limits::kReward);
}

absl::Status Check(const Item& item) {
  RETURN_IF_ERROR(CheckId("item_id", item.id));
  if (item.available_from && item.available_until &&
      *item.available_until <= *item.available_from) {
    return Invalid("available_until must be after available_from");
  }
  return CheckAttributes("attributes", item.attributes);
}

absl::Status Check(const User& user) {
  RETURN_IF_ERROR(CheckId("user_id", user.id));
  return CheckAttributes("attributes", user.attributes);
}

absl::Status Check(const ScenarioSettings& settings, const TenantSettings& tenant) {
  constexpr double kMostBudget = 0.5;
  RETURN_IF_ERROR(CheckRange("budget", settings.Budget(), 0, kMostBudget));
  const Micros window = settings.AttributionWindow();
  if (window < kSecond || window > limits::kAttributionWindow) {
    return Invalid("attribution_window must be from 1 second to 7 days");
  }
  if (settings.RestFor() < kSecond || settings.RestFor() > 365 * kDay) {
    return Invalid("rest_for must be from 1 second to 365 days");
  }
  RETURN_IF_ERROR(CheckRange("rest_after", settings.rest_after.value_or(0), 0, 1000));
  for (const auto& [name, reward] : settings.rewards) {
    Event named;
    RETURN_IF_ERROR(Within("rewards", NameBehavior(name, tenant, named)));
    const double most = name == Name(Behavior::kImpression) ? 0 : limits::kReward;
    RETURN_IF_ERROR(CheckRange("rewards." + name, reward, 0 - most, most));
  }
  const std::vector<Variant> variants = settings.variants.value_or(std::vector<Variant>());
  RETURN_IF_ERROR(CheckSize("variants", variants.size(), limits::kVariants));
  for (const Variant& variant : variants) {
    RETURN_IF_ERROR(CheckName("variants.name", variant.name));
    if (std::ranges::count(variants, variant.name, &Variant::name) > 1) {
      return Invalid("variants has \"", variant.name, "\" twice");
    }
    RETURN_IF_ERROR(CheckRange("variants.share", variant.share, 1e-6, 1e6));
    RETURN_IF_ERROR(CheckRange("variants.budget", variant.budget.value_or(0), 0, kMostBudget));
  }
  return absl::OkStatus();
}

absl::Status Check(const TenantSettings& settings) {
  if (settings.goal && !IsPositive(*settings.goal)) {
    return Invalid("goal must be auto, view, click, favorite, cart or purchase");
  }
  RETURN_IF_ERROR(CheckSize("behaviors", settings.behaviors.size(), limits::kCustomBehaviors));
  for (const auto& [name, behavior] : settings.behaviors) {
    RETURN_IF_ERROR(CheckName("each name in behaviors", name));
    if (std::ranges::contains(kBehaviorNames, name)) {
      return Invalid("behaviors: ", name,
                     " is built in; a scenario's rewards can change what it earns");
    }
    RETURN_IF_ERROR(CheckRange("behaviors.reward", behavior.reward.value_or(0), -limits::kReward,
                               limits::kReward));
  }
  return absl::OkStatus();
}

absl::Status NameBehavior(std::string_view name, const TenantSettings& tenant, Event& event) {
  if (const auto custom = tenant.behaviors.find(name); custom != tenant.behaviors.end()) {
    event.behavior = custom->second.like;
    event.custom_behavior = name;
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(event.behavior, ParseName<Behavior>("behavior", name, kBehaviorNames));
  return absl::OkStatus();
}

}  // namespace longtail
