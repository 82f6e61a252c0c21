#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/fields.h"
#include "formats/numbers.h"
#include "formats/times.h"

namespace longtail {

// A table whose rows are events, items or users: what the readers of each have in common.
class RecordFile {
 public:
  // `accept` may refuse a header that has the required field, the first of `wanted`.
  static absl::StatusOr<std::unique_ptr<RecordFile>> Open(
      const FileOptions& options, std::span<const Field> wanted,
      const std::function<absl::Status(const Header&, const Fields&)>& accept = nullptr);

  static absl::StatusOr<std::unique_ptr<RecordFile>> Over(const FileOptions& options,
                                                          std::span<const Field> wanted,
                                                          std::unique_ptr<Table> table);

  RecordFile(FileOptions options, std::span<const Field> wanted, std::unique_ptr<Table> table,
             Times times);

  // False at the end.
  absl::StatusOr<bool> Next(Row& row);

  // Nothing if the cell is empty. If day and month are in doubt, it looks ahead in the file for a
  // date that settles them; if it cannot, the error is FAILED_PRECONDITION, and ends the reading.
  absl::StatusOr<std::optional<Micros>> Time(const Row& row, Field field);

  // Unlearns what rows so far have settled about dates and numbers.
  void ForgetEarlierRows();

  const FileOptions& options() const { return options_; }
  const Table& table() const { return *table_; }
  const Fields& fields() const { return fields_; }
  Numbers& numbers() { return numbers_; }

 private:
  absl::Status FindFields();
  std::string TimeText(const Row& row, Field field) const;
  absl::Status LookAhead(Field field);

  FileOptions options_;
  std::span<const Field> wanted_;
  std::unique_ptr<Table> table_;
  Times given_times_;  // As the options alone have it.
  Times times_;
  Numbers numbers_;
  Fields fields_;
  size_t width_ = 0;            // Of the header in which the fields were found.
  std::optional<size_t> date_;  // A column of dates, beside one that may have only times of day.
};

}  // namespace longtail
