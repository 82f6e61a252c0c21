#pragma once

#include <map>
#include <string_view>

#include "formats/event_file.h"

namespace longtail {

// Reads JSON objects as events, with the field names and spellings that a file may have. Unlike a
// file's rows, no message changes how another is read.
class EventMessages {
 public:
  // Fails if the options are wrong.
  static absl::StatusOr<EventMessages> Create(FileOptions options);

  absl::Status Read(std::string_view text, v1::Event& event);

 private:
  explicit EventMessages(FileOptions options) : options_(std::move(options)) {}

  FileOptions options_;
  std::map<Header, EventFile> readers_;  // For the sets of keys met lately.
};

}  // namespace longtail
