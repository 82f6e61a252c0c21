#include "formats/record_file.h"

#include <filesystem>

#include "core/base/status.h"

namespace longtail {

absl::StatusOr<std::unique_ptr<RecordFile>> RecordFile::Open(
    const FileOptions& options, std::span<const Field> wanted,
    const std::function<absl::Status(const Header&, const Fields&)>& accept) {
  const auto has_fields = [&](const Header& header) -> absl::Status {
    ASSIGN_OR_RETURN(const Fields fields, Fields::Find(header, wanted, options));
    return accept ? accept(header, fields) : absl::OkStatus();
  };
  ASSIGN_OR_RETURN(auto table, Table::Open(options, has_fields));
  return Over(options, wanted, std::move(table));
}

absl::StatusOr<std::unique_ptr<RecordFile>> RecordFile::Over(const FileOptions& options,
                                                             std::span<const Field> wanted,
                                                             std::unique_ptr<Table> table) {
  ASSIGN_OR_RETURN(const Times times, Times::Create(options));
  auto file = std::make_unique<RecordFile>(options, wanted, std::move(table), times);
  RETURN_IF_ERROR(file->FindFields());
  return file;
}

RecordFile::RecordFile(FileOptions options, std::span<const Field> wanted,
                       std::unique_ptr<Table> table, Times times)
    : options_(std::move(options)),
      wanted_(wanted),
      table_(std::move(table)),
      given_times_(times),
      times_(times),
      numbers_(table_->delimiter()) {}

absl::StatusOr<bool> RecordFile::Next(Row& row) {
  ASSIGN_OR_RETURN(const bool more, table_->Next(row));
  if (table_->header().size() != width_) RETURN_IF_ERROR(FindFields());
  return more;
}

void RecordFile::ForgetEarlierRows() {
  times_ = given_times_;
  numbers_ = Numbers(table_->delimiter());
}

absl::Status RecordFile::FindFields() {
  width_ = table_->header().size();
  date_ = Columns(table_->header()).Find("date");
  ASSIGN_OR_RETURN(fields_, Fields::Find(table_->header(), wanted_, options_));
  return absl::OkStatus();
}

std::string RecordFile::TimeText(const Row& row, Field field) const {
  const std::string_view cell = fields_.Cell(row, field);
  const bool time_of_day = date_ && cell.find(':') <= 2;
  return time_of_day ? absl::StrCat(Absl(row[*date_]), " ", Absl(cell)) : std::string(cell);
}

absl::StatusOr<std::optional<Micros>> RecordFile::Time(const Row& row, Field field) {
  const std::string text = TimeText(row, field);
  if (IsMissing(text)) return std::nullopt;
  absl::StatusOr<Micros> time = times_.Read(text);
  const bool guessed = times_.guessed && !times_.day_first;
  if (!guessed && !absl::IsFailedPrecondition(time.status())) return time;
  LookAhead(field).IgnoreError();  // The reading itself will meet the same fault, in its turn.
  if (guessed && !times_.day_first) times_.day_first = true;  // For the whole file.
  return times_.Read(text);
}

absl::Status RecordFile::LookAhead(Field field) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(options_.path, error)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto ahead, Open(options_, wanted_));
  for (Row row; !times_.day_first;) {
    ASSIGN_OR_RETURN(const bool more, ahead->Next(row));
    if (!more) break;
    times_.Read(ahead->TimeText(row, field)).IgnoreError();
  }
  return absl::OkStatus();
}

}  // namespace longtail
