#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "formats/table.h"

namespace longtail {

// What a column can mean.
enum class Field : uint8_t {
  kUserId,
  kSessionId,
  kItemId,
  kBehavior,
  kTime,
  kValue,
  kQuantity,
  kPrice,
  kEventId,
  kRecommendationId,
  kReward,
  kHidden,
  kAvailableFrom,
  kAvailableUntil,
};

inline constexpr std::array<std::string_view, 14> kFieldNames = {
    "user_id", "session_id", "item_id",        "behavior",       "time",
    "value",   "quantity",   "price",          "event_id",       "recommendation_id",
    "reward",  "hidden",     "available_from", "available_until"};

constexpr std::string_view FieldName(Field field) {
  return kFieldNames[static_cast<size_t>(field)];
}

// Which of a header's columns hold some fields: as --map says, or else by their usual names.
class Fields {
 public:
  // The first of `wanted` is required.
  static absl::StatusOr<Fields> Find(const Header& header, std::span<const Field> wanted,
                                     const FileOptions& options);

  std::optional<size_t> Column(Field field) const { return columns_[static_cast<size_t>(field)]; }
  bool Uses(size_t column) const;

  // Empty if there is no such column.
  std::string_view Cell(const Row& row, Field field) const {
    return row[Column(field).value_or(SIZE_MAX)];
  }

  // A cell that must be UTF-8.
  absl::Status Text(const Row& row, Field field, std::string& out) const;

 private:
  std::array<std::optional<size_t>, kFieldNames.size()> columns_;
};

// The one of `wanted` that a key of --map names.
absl::StatusOr<Field> MappedField(std::string_view name, std::span<const Field> wanted);

absl::Status NoColumn(Field field, const Header& header);

}  // namespace longtail
