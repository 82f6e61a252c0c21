#include "client/formats/catalog_file.h"

#include <google/protobuf/util/json_util.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

using google::protobuf::Struct;

constexpr std::array kItemFields = {Field::kItemId, Field::kHidden, Field::kAvailableFrom,
                                    Field::kAvailableUntil};
constexpr std::array kUserFields = {Field::kUserId};

// Attributes keep their JSON types. They may be the object's own members, or be under "attributes".
absl::Status ReadObject(const RecordFile& file, const Row& row, Struct& attributes) {
  if (!google::protobuf::util::JsonStringToMessage(row.json, &attributes).ok()) {
    return Invalid("the line has a repeated key, or a number out of range");
  }
  auto& members = *attributes.mutable_fields();
  const Header& header = file.table().header();
  for (size_t column = 0; column < row.cells.size(); ++column) {
    if (file.fields().Uses(column)) members.erase(header[column]);
  }
  if (const auto nested = members.find("attributes");
      nested != members.end() && nested->second.has_struct_value()) {
    const Struct inner = nested->second.struct_value();
    members.erase(nested);
    attributes.MergeFrom(inner);
  }
  return absl::OkStatus();
}

absl::Status ReadOtherColumns(RecordFile& file, const Row& row, Struct& attributes) {
  if (file.table().is_json()) return ReadObject(file, row, attributes);
  const Header& header = file.table().header();
  for (size_t column = 0; column < header.size(); ++column) {
    const std::string& name = header[column];
    if (file.fields().Uses(column) || name.empty() || row[column].empty() ||
        std::ranges::contains(kRejectionColumns, name)) {
      continue;
    }
    RETURN_IF_ERROR(CheckUtf8("the header", name));
    RETURN_IF_ERROR(CheckUtf8(name, row[column]));
    google::protobuf::Value& value = (*attributes.mutable_fields())[name];
    if (IsTitle(name)) {
      value.set_string_value(row.cells[column]);  // Such as the novel "1984".
    } else {
      value = CellValue(row[column], file.numbers());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<RecordFile>> OpenItems(const FileOptions& options) {
  return RecordFile::Open(options, kItemFields);
}
absl::StatusOr<std::unique_ptr<RecordFile>> OpenUsers(const FileOptions& options) {
  return RecordFile::Open(options, kUserFields);
}

absl::Status Read(RecordFile& file, const Row& row, v1::Item& item) {
  RETURN_IF_ERROR(row.fault);
  RETURN_IF_ERROR(file.fields().Text(row, Field::kItemId, *item.mutable_item_id()));
  const std::string_view flag = file.fields().Cell(row, Field::kHidden);
  bool hidden = false;
  if (!IsMissing(flag) && !absl::SimpleAtob(Absl(flag), &hidden)) {
    return Invalid("hidden ", Quote(flag), " is neither true nor false");
  }
  item.set_hidden(hidden);
  ASSIGN_OR_RETURN(const auto from, file.Time(row, Field::kAvailableFrom));
  ASSIGN_OR_RETURN(const auto until, file.Time(row, Field::kAvailableUntil));
  if (from) WriteTime(*from, *item.mutable_available_from());
  if (until) WriteTime(*until, *item.mutable_available_until());
  return ReadOtherColumns(file, row, *item.mutable_attributes());
}

absl::Status Read(RecordFile& file, const Row& row, v1::User& user) {
  RETURN_IF_ERROR(row.fault);
  RETURN_IF_ERROR(file.fields().Text(row, Field::kUserId, *user.mutable_user_id()));
  return ReadOtherColumns(file, row, *user.mutable_attributes());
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
