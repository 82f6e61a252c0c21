#include "core/engine/warnings.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "core/base/spelling.h"

namespace longtail {
namespace {

constexpr size_t kMostWarnings = 10;

using Warnings = std::set<std::string>;

std::string Suggestion(std::string_view name) {
  return name.empty() ? "" : std::format(" Did you mean \"{}\"?", name);
}

// Its first list creates a scenario. After that, one that nobody has set up or rewarded is a stray
// if a better used one has nearly its name.
void CheckScenario(const Tenant& tenant, const std::string& name, Warnings& warnings) {
  if (name == kDefaultName) return;
  const auto is_cared_for = [](const Scenario& scenario) {
    return scenario.rewarded_impressions > 0 || scenario.settings != ScenarioSettings();
  };
  const auto own = tenant.scenarios.Find(name);
  if (own && is_cared_for(*own->Read())) return;
  const uint64_t lists = own ? own->Read()->decisions : 0;
  std::string meant;
  for (const auto& [other, guarded] : tenant.scenarios.List()) {
    if (!IsMisspelling(name, other)) continue;
    const auto scenario = guarded->Read();
    if (is_cared_for(*scenario) || scenario->decisions > lists) meant = other;
  }
  if (own && meant.empty()) return;
  warnings.insert(
      std::format("The scenario \"{}\" has not been set up, so it has the default settings.{}",
                  name, Suggestion(meant)));
}

void CheckAttributeNames(const Catalog& catalog, const Query& query, Warnings& warnings) {
  constexpr size_t kMostCompared = 1000;
  const auto& names = catalog.index().names();
  std::optional<std::set<std::string_view>> offered;  // The names that the candidates have.
  const auto check = [&](std::string_view field, const std::string& name, bool needs_numbers) {
    const auto known = names.find(name);
    if (known != names.end() && (!needs_numbers || known->second.numbers > 0)) return;
    if (!offered) {
      offered.emplace(std::from_range, query.candidate_attributes | std::views::join |
                                           std::views::transform(&Attribute::name));
    }
    if (offered->contains(name) || warnings.size() >= kMostWarnings) return;
    if (known != names.end()) {
      warnings.insert(std::format("{}: no item has a number for \"{}\", so none is in the range.",
                                  field, name));
      return;
    }
    std::string_view meant;
    for (const auto& [other, usage] : names | std::views::take(kMostCompared)) {
      if (IsMisspelling(name, other)) meant = other;
    }
    warnings.insert(
        std::format("{}: no item has the attribute \"{}\".{}", field, name, Suggestion(meant)));
  };
  ForEachCondition(query, [&](std::string_view field, const Filter& condition) {
    check(field, condition.attribute, condition.kind == Filter::Kind::kRange);
  });
  if (query.cap) check("cap", query.cap->attribute, false);
}

}  // namespace

std::vector<std::string> Warn(const Tenant& tenant, std::string_view tenant_name,
                              const Query& query) {
  const bool offers = !query.candidate_ids.empty() || !query.external_ids.empty();
  if (offers ? tenant_name != kDefaultName && tenant.counters.Read()->born == 0
             : tenant.catalog.Read()->listed() == 0) {
    return {
        std::format("The tenant \"{}\" has no items or events yet. Check its name.", tenant_name)};
  }
  Warnings warnings;
  CheckScenario(tenant, query.scenario, warnings);
  const auto catalog = tenant.catalog.Read();
  for (const std::string& id : query.similar_to) {
    if (!catalog->Find(id) && warnings.size() < kMostWarnings) {
      warnings.insert(std::format("similar_to: no item has the id \"{}\".", id));
    }
  }
  CheckAttributeNames(*catalog, query, warnings);
  return {std::from_range, warnings};
}

}  // namespace longtail
