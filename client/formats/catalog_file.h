#pragma once

#include "formats/record_file.h"
#include "longtail/v1/catalog.pb.h"

// Files of items or of users. Each column that is not a field is an attribute.
// INVALID_ARGUMENT from a Read rejects the row; any other error ends the reading.
namespace longtail {

absl::StatusOr<std::unique_ptr<RecordFile>> OpenItems(const FileOptions& options);
absl::Status Read(RecordFile& file, const Row& row, v1::Item& item);

absl::StatusOr<std::unique_ptr<RecordFile>> OpenUsers(const FileOptions& options);
absl::Status Read(RecordFile& file, const Row& row, v1::User& user);

// Whether an attribute of this name is what people know an item by.
bool IsTitle(std::string_view name);

// The columns that a file of rejected rows adds. They are not attributes.
inline constexpr std::array kRejectionColumns = {"rejected_line", "rejected_because"};

// What a cell of text stands for: a number, true or false, a list (a|b|c), or itself. Digits that
// a number would not keep, as in "007" or a long code, stay text.
google::protobuf::Value CellValue(std::string_view cell, Numbers& numbers);

}  // namespace longtail
