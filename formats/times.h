#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/base/time.h"
#include "formats/file_options.h"

namespace longtail {

// Reads one file's times: epoch seconds to nanoseconds, a spreadsheet's day numbers, and dates in
// the ordinary spellings, with or without a time of day and a zone.
class Times {
 public:
  static absl::StatusOr<Times> Create(const FileOptions& options);

  // FAILED_PRECONDITION if the text could be day/month or month/day and no date has yet told which.
  // INVALID_ARGUMENT if it is no time at all.
  absl::StatusOr<Micros> Read(std::string_view text);

  // Once an option or a date such as 13/12/2010 has told.
  std::optional<bool> day_first;
  // Whether a date with dots has been read with its day first, before anything had told.
  bool guessed = false;

 private:
  absl::StatusOr<Micros> ReadNumber(std::string_view text);
  absl::StatusOr<Micros> ReadDate(std::string_view text);
  absl::StatusOr<absl::CivilDay> ReadDay(std::string_view text);

  absl::TimeZone zone_;
  std::optional<bool> counts_days_;  // The file's first number decides.
};

}  // namespace longtail
