#include "formats/fields.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "core/base/status.h"

namespace longtail {
namespace {

// Besides a field's own name, in order of preference.
std::vector<std::string_view> OtherNames(Field field) {
  switch (field) {
    case Field::kUserId:
      return {"user", "customer_id", "visitor_id", "member_id", "client_id", "customer", "uid"};
    case Field::kSessionId:
      return {"session", "user_session"};
    case Field::kItemId:
      return {"item",   "product_id", "movie_id",   "article_id",
              "sku_id", "sku",        "stock_code", "product"};
    case Field::kBehavior:
      return {"behaviour",  "event_type", "behavior_type", "action_type",
              "event_name", "event",      "action",        "type"};
    case Field::kTime:
      return {"timestamp",    "event_time", "datetime",   "date",
              "invoice_date", "order_date", "created_at", "ts"};
    case Field::kValue:
      return {"event_value", "rating", "amount", "revenue"};
    case Field::kQuantity:
      return {"qty"};
    case Field::kPrice:
      return {"unit_price"};
    default:
      return {};
  }
}

}  // namespace

absl::StatusOr<Fields> Fields::Find(const Header& header, std::span<const Field> wanted,
                                    const FileOptions& options) {
  const Columns columns(header);
  Fields fields;
  for (const auto& [name, column] : options.map) {
    ASSIGN_OR_RETURN(const Field field, MappedField(name, wanted));
    fields.columns_[static_cast<size_t>(field)] = columns.Find(column);
    if (!fields.Column(field) && !column.empty()) {
      return Invalid("has no column ", Quote(column), ", which --map names; it has ",
                     ListColumns(header));
    }
  }
  // A file of items or of users may call its key just "id". In a log, that is the row's own.
  const bool is_log = std::ranges::contains(wanted, Field::kTime);
  for (const Field field : wanted) {
    if (options.map.contains(std::string(FieldName(field)))) continue;
    auto column = columns.Find(FieldName(field));
    if (!column) column = columns.Find(OtherNames(field));
    if (!column && !is_log && field == wanted[0]) column = columns.Find("id");
    if (column && !fields.Uses(*column)) fields.columns_[static_cast<size_t>(field)] = column;
  }
  if (!fields.Column(wanted[0])) return NoColumn(wanted[0], header);
  return fields;
}

bool Fields::Uses(size_t column) const { return std::ranges::contains(columns_, column); }

absl::Status Fields::Text(const Row& row, Field field, std::string& out) const {
  out = Cell(row, field);
  return CheckUtf8(FieldName(field), out);
}

absl::StatusOr<Field> MappedField(std::string_view name, std::span<const Field> wanted) {
  if (const auto found = std::ranges::find(wanted, name, FieldName); found != wanted.end()) {
    return *found;
  }
  const auto append = [](std::string* list, Field field) { list->append(FieldName(field)); };
  return Invalid("the mapped field ", Quote(name),
                 " is not one of: ", absl::StrJoin(wanted, ", ", append));
}

absl::Status NoColumn(Field field, const Header& header) {
  return Invalid("has no column for ", Absl(FieldName(field)), " among ", ListColumns(header),
                 "; name it with --map ", Absl(FieldName(field)),
                 "=COLUMN, or give --columns if the file has no header");
}

}  // namespace longtail
