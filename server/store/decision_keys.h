#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/engine/ledger.h"

// The keys of decisions, and the keys and values of their index, as docs/storage.md lays them out.
namespace longtail {

std::string DecisionKey(std::string_view tenant, const Round& round);
std::string_view TenantOfDecision(std::string_view key);

// What the index's keys start with, for a recommendation id or a visitor's key. A visitor's can be
// had from the digest alone that a tombstone keeps.
std::string ListPrefix(std::string_view tenant, std::string_view id);
std::string VisitorPrefix(std::string_view tenant, std::string_view key);
std::string DigestPrefix(std::string_view tenant, const std::array<char, 16>& digest);

// Under one prefix, the latest decision comes first.
std::string IndexKey(const std::string& prefix, uint64_t serial);

// What follows the time in a visitor's value, for each item. It lets a search pass over decisions
// that did not show the item, without reading them.
std::string Mark(std::string_view item_id);

// An entry of the index. It borrows its bytes.
struct IndexEntry {
  Micros time() const;
  bool Has(std::string_view mark) const;
  std::string DecisionKey(std::string_view tenant) const;

  std::string_view key;
  std::string_view value;
};

}  // namespace longtail
