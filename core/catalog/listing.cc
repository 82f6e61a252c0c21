#include "core/catalog/listing.h"

#include <algorithm>
#include <functional>

namespace longtail {

void Listing::SetItem(ItemIndex item, const Catalog::Entry& entry) {
  if (Raw(item) >= rows_.size()) rows_.resize(Raw(item) + 1);
  Row& row = rows_[Raw(item)];
  --items_[row.kind];
  events_[row.kind] -= row.events;
  row.kind = entry.standing != Standing::kListed ? kRetired
             : !entry.upserted                   ? kUnlisted
             : entry.item.hidden                 ? kHidden
                                                 : kUpserted;
  ++items_[row.kind];
  events_[row.kind] += row.events;
}

// Recent events are the latest 10,000 by their own times. Past the latest 200, which are enough to
// tell a majority, they must also be within a month of the last.
void Listing::AddEvent(Micros time, ItemIndex item) {
  constexpr size_t kMost = 10'000;
  constexpr size_t kFewest = 200;
  constexpr Micros kMonth = 30 * kDay;
  if (recent_.size() == kMost && time < recent_.front().first) return;
  latest_ = std::max(latest_, time);
  recent_.emplace_back(time, item);
  std::ranges::push_heap(recent_, std::greater{});
  Count(item, 1);
  while (recent_.size() > (recent_.front().first < latest_ - kMonth ? kFewest : kMost)) {
    Count(recent_.front().second, -1);
    std::ranges::pop_heap(recent_, std::greater{});
    recent_.pop_back();
  }
}

void Listing::ClearEvents() {
  for (const auto& [time, item] : std::exchange(recent_, {})) Count(item, -1);
  latest_ = 0;
}

bool Listing::UpsertsPrevail() const {
  constexpr size_t kWholeList = 10;
  const size_t on_upserted = events_[kUpserted] + events_[kHidden];
  // A whole catalogue starts ahead, so that a mistake among its first events is hidden too.
  if (items_[kUpserted] >= kWholeList) return on_upserted + kWholeList > events_[kUnlisted];
  // A few items that were upserted to hide or boost them are no catalogue, however popular.
  return items_[kUpserted] + items_[kHidden] > items_[kUnlisted] &&
         on_upserted > events_[kUnlisted];
}

void Listing::Count(ItemIndex item, int change) {
  Row& row = rows_[Raw(item)];
  row.events += change;
  events_[row.kind] += change;
}

}  // namespace longtail
