#include "client/formats/row_ids.h"

#include <bit>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/hash.h"

namespace longtail {

std::string RowIds::Next(const v1::Event& event) {
  // Servers remember these ids, so what is hashed must never change.
  std::string content;
  for (const std::string* text : {&event.user_id(), &event.session_id(), &event.item_id(),
                                  &event.behavior(), &event.recommendation_id()}) {
    absl::StrAppend(&content, text->size(), ":", *text);
  }
  absl::StrAppend(&content, event.time().seconds(), ":", event.time().nanos(), ":",
                  std::bit_cast<uint64_t>(event.value()), ":",
                  std::bit_cast<uint64_t>(event.reward()));

  const uint64_t hash = StableHash(content);
  ++rows_;
  const bool counted = seen_.size() < most_distinct_ || seen_.contains(hash);
  const auto id = StableHash128(content, counted ? seen_[hash]++ : ~rows_);
  return absl::WebSafeBase64Escape({id.data(), id.size()});
}

}  // namespace longtail
