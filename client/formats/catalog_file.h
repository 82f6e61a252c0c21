#pragma once

#include "absl/container/flat_hash_set.h"
#include "formats/record_file.h"
#include "longtail/v1/catalog.pb.h"

// Files of items or of users. Each column that is not a field is an attribute.
// INVALID_ARGUMENT from a Read rejects the row; any other error ends the reading.
namespace longtail {

absl::StatusOr<std::unique_ptr<RecordFile>> OpenItems(const FileOptions& options);
absl::StatusOr<std::unique_ptr<RecordFile>> OpenUsers(const FileOptions& options);

// Reads one file's rows as updates of the columns that it has. An empty cell removes, except in a
// further row for the same id: that adds to the earlier ones.
class CatalogRows {
 public:
  // With `replace`, each id's first row replaces it whole.
  explicit CatalogRows(bool replace = false) : replace_(replace) {}

  absl::Status Read(RecordFile& file, const Row& row, v1::ItemUpdate& item);
  absl::Status Read(RecordFile& file, const Row& row, v1::UserUpdate& user);

  bool Has(const std::string& id) const;
  uint64_t repeated() const { return repeated_; }  // Rows.
  const std::string& first_repeated() const { return first_repeated_; }

 private:
  bool IsFirst(const std::string& id);

  bool replace_;
  absl::flat_hash_set<uint64_t> ids_;  // Hashed.
  uint64_t repeated_ = 0;
  std::string first_repeated_;
};

// Whether an attribute of this name is what people know an item by.
bool IsTitle(std::string_view name);

// The columns that a file of rejected rows adds. They are not attributes.
inline constexpr std::array kRejectionColumns = {"rejected_line", "rejected_because"};

// What a cell of text stands for: a number, true or false, a list (a|b|c), or itself. Digits that
// a number would not keep, as in "007" or a long code, stay text.
google::protobuf::Value CellValue(std::string_view cell, Numbers& numbers);

}  // namespace longtail
