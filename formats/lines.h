#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/file_options.h"

struct gzFile_s;
struct UConverter;

namespace longtail {

// The lines of a text file or pipe, gzipped or not, as UTF-8. It holds only a few at a time.
class Lines {
 public:
  static constexpr size_t kLongest = 1 << 20;

  struct Line {
    uint64_t number = 0;  // From 1.
    std::string text;

    bool IsBlank() const;
  };

  // The encoding is the options', or else that of the byte order mark, or else UTF-8.
  static absl::StatusOr<std::unique_ptr<Lines>> Open(const FileOptions& options);

  // False at the end. A line ends with LF, CRLF or CR.
  absl::StatusOr<bool> Next(Line& line);

  // The same, passing over blank lines.
  absl::StatusOr<bool> NextFilled(Line& line);

  // Makes `line` the next one again.
  void PutBack(Line line) { returned_.push_front(std::move(line)); }

  // The share of the file that has been read, or 0 for a pipe.
  double Progress() const;

 private:
  absl::Status Fill();

  std::shared_ptr<gzFile_s> file_;
  std::shared_ptr<UConverter> converter_;  // Null for UTF-8.
  std::string encoding_;
  uint64_t size_ = 0;
  uint64_t expanded_ = 0;  // Bytes that have come out of the file.
  std::string buffer_;
  size_t start_ = 0;  // Of the next line in the buffer.
  bool begun_ = false;
  bool ended_ = false;
  uint64_t number_ = 0;
  std::deque<Line> returned_;
};

// INVALID_ARGUMENT, naming the field and the way out, unless the text is UTF-8.
absl::Status CheckUtf8(std::string_view field, std::string_view text);

// For messages: a value cut to a readable length, in quotes, with odd bytes escaped.
std::string Quote(std::string_view text);

}  // namespace longtail
