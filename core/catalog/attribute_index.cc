#include "core/catalog/attribute_index.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "core/base/hash.h"

namespace longtail {

void AttributeIndex::Add(ItemIndex item, const Attributes& attributes) {
  const auto wide = wide_->Write();
  for (const Attribute& attribute : attributes) {
    const Entry entry = EntryOf(attribute.name, attribute.value, item);
    entries_.insert(entry);
    Usage& usage = names_[attribute.name];
    ++usage.values;
    usage.numbers += std::holds_alternative<double>(attribute.value) ? 1 : 0;
    for (auto& [condition, matches] : *wide) {
      if (condition.Matches(entry)) matches.Insert(item);
    }
  }
}

void AttributeIndex::Remove(ItemIndex item, const Attributes& attributes) {
  for (const Attribute& attribute : attributes) {
    entries_.erase(EntryOf(attribute.name, attribute.value, item));
    const auto name = names_.find(attribute.name);
    name->second.numbers -= std::holds_alternative<double>(attribute.value) ? 1 : 0;
    if (--name->second.values == 0) names_.erase(name);
  }
  const auto wide = wide_->Write();
  for (auto& [condition, matches] : *wide) matches.Erase(item);
}

ItemSet AttributeIndex::Select(const Filter& filter, const ItemSet& among) const {
  using enum Filter::Kind;
  if (among.size() == 0) return {};
  ItemSet found = filter.kind == kAllOf || filter.kind == kNoneOf ? among : ItemSet();
  for (const Filter& part : filter.parts) {
    if (filter.kind == kAllOf) found = Select(part, found);
    if (filter.kind == kAnyOf) found.Unite(Select(part, among));
    if (filter.kind == kNoneOf) found.Subtract(Select(part, found));
  }
  const uint64_t name = StableHash(filter.attribute);
  if (filter.kind == kRange) Gather({name, filter.least, filter.most}, found);
  for (const AttributeValue& value : filter.values) {
    const Entry entry = EntryOf(filter.attribute, value, {});
    Gather({entry.term, entry.number, entry.number}, found);
    // A CSV file cannot say whether 42 is a number or a code, so the text "42" finds both.
    const auto* text = std::get_if<std::string>(&value);
    if (double number = 0;
        text != nullptr && absl::SimpleAtod(*text, &number) && std::isfinite(number)) {
      Gather({name, number, number}, found);
    }
  }
  if (filter.parts.empty()) found.Intersect(among);
  return found;
}

AttributeIndex::Entry AttributeIndex::EntryOf(std::string_view name, const AttributeValue& value,
                                              ItemIndex item) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? Entry{StableHash(name), *number, item}
                           : Entry{HashValue(name, value), 0, item};
}

void AttributeIndex::Gather(const Condition& condition, ItemSet& found) const {
  constexpr size_t kWide = 2000;
  constexpr size_t kMostWide = 64;
  const auto first = entries_.lower_bound({condition.term, condition.least});
  const auto add = [&](ItemSet& set, size_t most) {
    auto entry = first;
    for (; most > 0 && entry != entries_.end() && condition.Matches(*entry); ++entry, --most) {
      set.Insert(entry->item);
    }
    return most > 0;
  };
  {
    const auto wide = wide_->Read();
    const auto kept = std::ranges::find(*wide, condition, &std::pair<Condition, ItemSet>::first);
    if (kept != wide->end()) return found.Unite(kept->second);
  }
  if (add(found, kWide)) return;
  ItemSet matches;
  add(matches, SIZE_MAX);
  found.Unite(matches);
  const auto wide = wide_->Write();
  if (wide->size() == kMostWide) wide->erase(wide->begin());
  wide->emplace_back(condition, std::move(matches));
}

}  // namespace longtail
