#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "formats/table.h"

namespace longtail {

// The rows of a file that were not loaded: a count, the first few reasons, and perhaps a copy of
// them all to mend and load again.
class Rejects {
 public:
  struct Example {
    uint64_t line = 0;
    std::string reason;
  };

  // Copies rows to `path` from now on: JSON Lines as they were, or else CSV with two more columns.
  absl::Status CopyTo(const std::string& path, const Table& source);

  void Add(const Row& row, std::string_view reason);

  // Prints the examples on standard error, and finishes the copy.
  absl::Status Report(const std::string& source_path);

  uint64_t count() const { return count_; }
  const std::vector<Example>& examples() const { return examples_; }

 private:
  uint64_t count_ = 0;
  std::vector<Example> examples_;
  std::string path_;
  std::unique_ptr<std::ostream> copy_;
  size_t width_ = 0;
};

}  // namespace longtail
