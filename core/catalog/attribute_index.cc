#include "core/catalog/attribute_index.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "core/base/hash.h"

namespace longtail {

void AttributeIndex::Add(ItemIndex item, const Attributes& attributes) {
  for (const Attribute& attribute : attributes) {
    entries_.insert(EntryOf(attribute.name, attribute.value, item));
  }
}

void AttributeIndex::Remove(ItemIndex item, const Attributes& attributes) {
  for (const Attribute& attribute : attributes) {
    entries_.erase(EntryOf(attribute.name, attribute.value, item));
  }
}

ItemSet AttributeIndex::Select(const Filter& filter, const ItemSet& among) const {
  using enum Filter::Kind;
  ItemSet found = filter.kind == kAllOf || filter.kind == kNoneOf ? among : ItemSet();
  for (const Filter& part : filter.parts) {
    if (filter.kind == kAllOf) found = Select(part, found);
    if (filter.kind == kAnyOf) found.Unite(Select(part, among));
    if (filter.kind == kNoneOf) found.Subtract(Select(part, found));
  }
  const uint64_t name = StableHash(filter.attribute);
  if (filter.kind == kRange) Gather(name, filter.least, filter.most, among, found);
  for (const AttributeValue& value : filter.values) {
    const Entry entry = EntryOf(filter.attribute, value, {});
    Gather(entry.term, entry.number, entry.number, among, found);
    // A CSV file cannot say whether 42 is a number or a code, so the text "42" finds both.
    const auto* text = std::get_if<std::string>(&value);
    if (double number = 0;
        text != nullptr && absl::SimpleAtod(*text, &number) && std::isfinite(number)) {
      Gather(name, number, number, among, found);
    }
  }
  return found;
}

AttributeIndex::Entry AttributeIndex::EntryOf(std::string_view name, const AttributeValue& value,
                                              ItemIndex item) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? Entry{StableHash(name), *number, item}
                           : Entry{HashValue(name, value), 0, item};
}

void AttributeIndex::Gather(uint64_t term, double least, double most, const ItemSet& among,
                            ItemSet& found) const {
  if (among.size() == 0) return;
  for (auto entry = entries_.lower_bound({term, least});
       entry != entries_.end() && entry->term == term && entry->number <= most; ++entry) {
    if (among.Contains(entry->item)) found.Insert(entry->item);
  }
}

}  // namespace longtail
