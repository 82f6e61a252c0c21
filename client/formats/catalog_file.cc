#include "client/formats/catalog_file.h"

#include <google/protobuf/util/json_util.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/hash.h"
#include "core/base/status.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

using google::protobuf::Struct;

constexpr std::array kItemFields = {Field::kItemId, Field::kHidden, Field::kAvailableFrom,
                                    Field::kAvailableUntil};
constexpr std::array kUserFields = {Field::kUserId};

// Which of a file's columns a row has. An object may lack any, and a line its last ones.
using Present = std::vector<bool>;

// Attributes keep their JSON types. They may be the object's own members, or be under "attributes".
absl::StatusOr<Present> ReadObject(const RecordFile& file, const Row& row, bool blanks_remove,
                                   Struct& attributes) {
  if (!google::protobuf::util::JsonStringToMessage(row.json, &attributes).ok()) {
    return Invalid("the line has a repeated key, or a number out of range");
  }
  auto& members = *attributes.mutable_fields();
  const Header& header = file.table().header();
  Present present(row.cells.size());
  for (size_t column = 0; column < row.cells.size(); ++column) {
    if (file.fields().Uses(column)) present[column] = members.erase(header[column]) > 0;
  }
  if (const auto nested = members.find("attributes");
      nested != members.end() && nested->second.has_struct_value()) {
    const Struct inner = nested->second.struct_value();
    members.erase(nested);
    attributes.MergeFrom(inner);
  }
  for (auto member = members.begin(); !blanks_remove && member != members.end();) {
    member = member->second.has_null_value() ? members.erase(member) : std::next(member);
  }
  return present;
}

absl::StatusOr<Present> ReadOtherColumns(RecordFile& file, const Row& row, bool blanks_remove,
                                         Struct& attributes) {
  if (file.table().is_json()) return ReadObject(file, row, blanks_remove, attributes);
  const Header& header = file.table().header();
  for (size_t column = 0; column < std::min(header.size(), row.cells.size()); ++column) {
    const std::string& name = header[column];
    if (file.fields().Uses(column) || name.empty() || (row[column].empty() && !blanks_remove) ||
        std::ranges::contains(kRejectionColumns, name)) {
      continue;
    }
    RETURN_IF_ERROR(CheckUtf8("the header", name));
    RETURN_IF_ERROR(CheckUtf8(name, row[column]));
    google::protobuf::Value& value = (*attributes.mutable_fields())[name];
    if (row[column].empty()) {
      if (value.kind_case() == google::protobuf::Value::KIND_NOT_SET) value.set_null_value({});
    } else if (IsTitle(name)) {
      value.set_string_value(row.cells[column]);  // Such as the novel "1984".
    } else {
      value = CellValue(row[column], file.numbers());
    }
  }
  return Present(row.cells.size(), true);
}

}  // namespace

absl::StatusOr<std::unique_ptr<RecordFile>> OpenItems(const FileOptions& options) {
  return RecordFile::Open(options, kItemFields);
}
absl::StatusOr<std::unique_ptr<RecordFile>> OpenUsers(const FileOptions& options) {
  return RecordFile::Open(options, kUserFields);
}

bool CatalogRows::Has(const std::string& id) const { return ids_.contains(StableHash(id)); }

bool CatalogRows::IsFirst(const std::string& id) {
  const bool first = id.empty() || ids_.insert(StableHash(id)).second;
  if (!first && repeated_++ == 0) first_repeated_ = id;
  return first;
}

absl::Status CatalogRows::Read(RecordFile& file, const Row& row, v1::ItemUpdate& item) {
  RETURN_IF_ERROR(row.fault);
  RETURN_IF_ERROR(file.fields().Text(row, Field::kItemId, *item.mutable_item_id()));
  const bool blanks_remove = IsFirst(item.item_id());
  item.set_replace(replace_ && blanks_remove);
  const std::string_view flag = file.fields().Cell(row, Field::kHidden);
  bool hidden = false;
  if (!IsMissing(flag) && !absl::SimpleAtob(Absl(flag), &hidden)) {
    return Invalid("hidden ", Quote(flag), " is neither true nor false");
  }
  ASSIGN_OR_RETURN(const auto from, file.Time(row, Field::kAvailableFrom));
  ASSIGN_OR_RETURN(const auto until, file.Time(row, Field::kAvailableUntil));
  if (from) WriteTime(*from, *item.mutable_available_from());
  if (until) WriteTime(*until, *item.mutable_available_until());
  ASSIGN_OR_RETURN(const Present present,
                   ReadOtherColumns(file, row, blanks_remove, *item.mutable_attributes()));
  const auto has = [&](Field field) {
    const size_t column = file.fields().Column(field).value_or(SIZE_MAX);
    return column < present.size() && present[column];
  };
  if (!IsMissing(flag) || (has(Field::kHidden) && blanks_remove)) item.set_hidden(hidden);
  item.set_clear_available_from(has(Field::kAvailableFrom) && blanks_remove);
  item.set_clear_available_until(has(Field::kAvailableUntil) && blanks_remove);
  return absl::OkStatus();
}

absl::Status CatalogRows::Read(RecordFile& file, const Row& row, v1::UserUpdate& user) {
  RETURN_IF_ERROR(row.fault);
  RETURN_IF_ERROR(file.fields().Text(row, Field::kUserId, *user.mutable_user_id()));
  const bool first = IsFirst(user.user_id());
  user.set_replace(replace_ && first);
  return ReadOtherColumns(file, row, first, *user.mutable_attributes()).status();
}

bool IsTitle(std::string_view name) {
  const std::string squeezed = Squeeze(name);
  return squeezed == "title" || squeezed == "name" || squeezed == "description";
}

google::protobuf::Value CellValue(std::string_view cell, Numbers& numbers) {
  const absl::string_view text = Absl(cell);
  const bool digits = cell.find_first_not_of("0123456789") == std::string_view::npos;
  const bool code = digits && cell.size() > 1 && (cell[0] == '0' || cell.size() > 15);
  google::protobuf::Value value;
  if (const auto number = code ? std::nullopt : numbers.Try(cell)) {
    value.set_number_value(*number);
  } else if (absl::EqualsIgnoreCase(text, "true") || absl::EqualsIgnoreCase(text, "false")) {
    value.set_bool_value(text.size() == 4);
  } else if (absl::StrContains(text, '|') && !absl::StrContains(text, " | ")) {
    for (const absl::string_view member : absl::StrSplit(text, '|', absl::SkipEmpty())) {
      value.mutable_list_value()->add_values()->set_string_value(std::string(member));
    }
  } else {
    value.set_string_value(std::string(cell));
  }
  return value;
}

}  // namespace longtail
