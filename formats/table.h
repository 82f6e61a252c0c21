#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/cells.h"
#include "formats/header.h"

namespace longtail {

// A file of rows under named columns: delimited text, or a JSON object on each line.
class Table {
 public:
  // The header is the first row, with any of the usual delimiters, that `accept` takes; what is
  // above it is skipped. If there is none, the error is the one it gave for the likeliest row.
  static absl::StatusOr<std::unique_ptr<Table>> Open(
      const FileOptions& options, const std::function<absl::Status(const Header&)>& accept);

  // Skips blank rows and repeats of the header. False at the end.
  absl::StatusOr<bool> Next(Row& row);

  // Reads one JSON object. A table that is given all of its rows this way needs no file.
  void ReadObject(const Lines::Line& line, Row& row);

  // Adds an empty column, unless it has one of that name.
  void Expect(const std::string& name);

  // In JSON Lines it grows whenever a row has a new key.
  const Header& header() const { return header_; }
  const std::string& delimiter() const { return delimiter_; }
  bool is_json() const { return delimiter_.empty(); }
  double Progress() const { return lines_->Progress(); }

 private:
  absl::Status FindHeader(std::vector<Lines::Line>& head,
                          const std::function<absl::Status(const Header&)>& accept);
  std::unique_ptr<Lines> lines_;
  Header header_;
  std::string delimiter_;
  absl::flat_hash_map<std::string, size_t> keys_;  // Of JSON objects, with their columns.
};

}  // namespace longtail
