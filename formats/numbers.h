#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace longtail {

// Reads one file's numbers as spreadsheets write them: "1,234.5", "1.234,5", "£2.55", "(3)".
//
// Whether "1,234" is a thousand or about one follows the last number in the file that left no
// doubt. Before there is one, it is a thousand unless the file's delimiter is a semicolon.
class Numbers {
 public:
  explicit Numbers(std::string_view delimiter) : guess_comma_(delimiter == ";") {}

  // A finite number, or nothing.
  std::optional<double> Try(std::string_view text);

  // The same, with an error that names the field.
  absl::StatusOr<double> Read(std::string_view field, std::string_view text);

 private:
  bool guess_comma_;
  char decimal_ = 0;  // Once known.
};

// Whether a cell says that there is no value: it is empty, or NA, N/A, NULL, NaN or \N.
bool IsMissing(std::string_view cell);

}  // namespace longtail
