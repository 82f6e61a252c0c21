#include "core/engine/sweep.h"

#include <algorithm>
#include <utility>

#include "core/engine/fold_items.h"

// Only the fold changes a tenant's facts, so what it reads stays put. It takes a write lock for one
// row at a time wherever requests would wait long for the whole.
namespace longtail {
namespace {

// Rows of one kind, each with the days for which it has been idle.
template <typename Key>
using IdleRows = std::vector<std::pair<uint32_t, Key>>;

// The rows to forget, idlest first. There are no more of them than were used since the last sweep,
// so a tenant that nothing new reaches loses nothing.
template <typename Key>
std::vector<Key> Surplus(IdleRows<Key> rows, size_t kept, uint32_t days) {
  const size_t spare = rows.size() - std::min(kept, rows.size());
  const size_t used = std::ranges::count_if(rows, [](const auto& row) { return row.first == 0; });
  std::erase_if(rows, [&](const auto& row) { return row.first < days; });
  std::ranges::sort(rows, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  std::vector<Key> surplus(std::min({spare, used, rows.size()}));
  for (size_t i = 0; i < surplus.size(); ++i) surplus[i] = rows[i].second;
  return surplus;
}

template <typename Tombstones>
auto SurplusTombstones(const Tombstones& tombstones, const Sweep& rule, Micros last_sweep,
                       Micros now) {
  IdleRows<typename Tombstones::key_type> rows;
  for (const auto& [hash, tombstone] : tombstones) {
    const Micros days = std::max<Micros>(1, (now - tombstone.time) / kDay);
    rows.emplace_back(tombstone.time >= last_sweep ? 0 : days, hash);
  }
  return Surplus(std::move(rows), rule.kept, rule.tombstone_days);
}

std::vector<std::string> AgeSessions(const Users& users, const Sweep& rule, Idleness& idleness) {
  IdleRows<std::string_view> rows;
  const auto add = [&](std::string_view key) {
    if (Visitor::IsSessionKey(key)) rows.emplace_back(idleness.Of(key), key);
  };
  for (uint32_t user = 0; user < users.size(); ++user) add(users.Key(UserIndex{user}));
  for (const auto& [key, user] : users.joined()) add(key);
  idleness.sessions.clear();
  for (const auto& [days, key] : rows) idleness.Set(key, days + 1);
  const auto surplus = Surplus(std::move(rows), rule.kept, rule.session_days);
  return {surplus.begin(), surplus.end()};
}

std::vector<ItemIndex> AgeItems(const Catalog& catalog, const Sweep& rule, Idleness& idleness) {
  IdleRows<ItemIndex> rows;
  for (uint32_t index = 0; index < catalog.size(); ++index) {
    const ItemIndex item{index};
    const Standing standing = catalog[item].standing;
    if (standing == Standing::kListed || standing == Standing::kForgotten) continue;
    rows.emplace_back(idleness.Of(item), item);
    idleness.Set(item, rows.back().first + 1);
  }
  return Surplus(std::move(rows), rule.kept, rule.item_days);
}

// Each returns how many actions left the histories.
size_t ForgetSessions(Tenant& tenant, const std::vector<std::string>& keys) {
  size_t actions = 0;
  for (const std::string& key : keys) {
    const std::optional<UserIndex> own = tenant.users.Write()->ForgetSession(key);
    if (own) actions += tenant.histories.Write()->Take(*own).size();
  }
  return actions;
}

size_t ForgetItems(Tenant& tenant, const std::vector<ItemIndex>& items, Micros now) {
  if (items.empty()) return 0;
  ItemSet gone;
  for (const ItemIndex item : items) {
    gone.Insert(item);
    tenant.catalog.Write()->Forget(item, now);
  }
  tenant.exposure.Write()->Forget(gone);
  for (const auto& [name, guarded] : tenant.scenarios.List()) {
    const auto scenario = guarded->Write();
    scenario->bandit.arms.Forget(gone);
    scenario->fatigue.Forget(gone);
    for (Cohort& cohort : scenario->cohorts) cohort.exposure.Forget(gone);
  }
  size_t actions = tenant.histories.Write()->ForgetAnonymous(gone);
  const size_t users = tenant.histories.Read()->users();
  for (uint32_t user = 0; user < users; ++user) {
    actions += tenant.histories.Write()->Forget(UserIndex{user}, gone);
  }
  RecountListing(tenant);
  return actions;
}

}  // namespace

bool NeedsSweeps(const Tenant& tenant, const Sweep& rule) {
  if (tenant.idleness.Read()->swept != 0) return true;
  if (const auto catalog = tenant.catalog.Read(); catalog->size() - catalog->listed() > rule.kept) {
    return true;
  }
  const auto users = tenant.users.Read();
  return users->size() - users->named() + users->joined().size() > rule.kept ||
         users->tombstones().size() > rule.kept;
}

void FoldSweep(Tenant& tenant, const Sweep& rule, Micros now) {
  const auto idleness = tenant.idleness.Write();
  if (idleness->swept / kDay == now / kDay) return;
  const Micros last = std::exchange(idleness->swept, now);
  tenant.catalog.Write()->Sweep();
  tenant.users.Write()->ids().Sweep();

  const auto of_users = SurplusTombstones(tenant.users.Read()->tombstones(), rule, last, now);
  for (const auto& hash : of_users) tenant.users.Write()->tombstones().erase(hash);
  const auto of_items = SurplusTombstones(tenant.catalog.Read()->tombstones(), rule, last, now);
  for (const uint64_t hash : of_items) tenant.catalog.Write()->tombstones().erase(hash);

  const std::vector<std::string> sessions = AgeSessions(*tenant.users.Read(), rule, *idleness);
  const std::vector<ItemIndex> items = AgeItems(*tenant.catalog.Read(), rule, *idleness);
  size_t actions = ForgetSessions(tenant, sessions);
  actions += ForgetItems(tenant, items, now);
  tenant.counters.Write()->actions += actions;
}

}  // namespace longtail
