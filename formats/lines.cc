#include "formats/lines.h"

#include <google/protobuf/stubs/common.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "core/base/status.h"

namespace longtail {

absl::StatusOr<std::unique_ptr<Lines>> Lines::Open(const FileOptions& options) {
  auto lines = std::make_unique<Lines>();
  gzFile file =
      options.path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(options.path.c_str(), "rb");
  if (file == nullptr) return absl::NotFoundError(std::generic_category().message(errno));
  lines->file_.reset(file, gzclose);
  lines->encoding_ = options.encoding;
  std::error_code not_a_file;
  const uint64_t size = std::filesystem::file_size(options.path, not_a_file);
  lines->size_ = not_a_file ? 0 : size;
  return lines;
}

absl::StatusOr<bool> Lines::Next(Line& line) {
  if (!returned_.empty()) {
    line = std::move(returned_.front());
    returned_.pop_front();
    return true;
  }
  while (true) {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const size_t length =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    if (length > kLongest) return Invalid("line ", number_ + 1, " is over ", kLongest, " bytes");
    // One more byte must be in view, to tell CR from CRLF.
    if (length + 1 >= rest.size() && !ended_) {
      RETURN_IF_ERROR(Fill());
      continue;
    }
    if (rest.empty()) return false;
    line.number = ++number_;
    line.text = rest.substr(0, length);
    start_ += std::min(rest.size(), length + (rest.substr(length).starts_with("\r\n") ? 2 : 1));
    return true;
  }
}

bool Lines::Line::IsBlank() const { return absl::StripAsciiWhitespace(text).empty(); }

absl::StatusOr<bool> Lines::NextFilled(Line& line) {
  while (true) {
    ASSIGN_OR_RETURN(const bool more, Next(line));
    if (!more || !line.IsBlank()) return more;
  }
}

absl::Status Lines::Fill() {
  std::string bytes(1 << 16, 0);
  const int read = gzread(file_.get(), bytes.data(), bytes.size());
  int error = Z_OK;
  const std::string_view message = gzerror(file_.get(), &error);
  if (read <= 0 && error != Z_OK) {
    return Invalid("cannot be read past line ", number_, Absl(message.substr(message.rfind(": "))));
  }
  constexpr uint64_t kMostExpansion = 500;  // Real logs shrink about tenfold.
  constexpr uint64_t kAlwaysExpanded = 64 << 20;
  expanded_ += read;
  if (size_ > 0 && expanded_ > std::max(kAlwaysExpanded, kMostExpansion * gzoffset(file_.get()))) {
    return Invalid("expands to over ", kMostExpansion,
                   " times its size; if it should, pipe it through zcat");
  }
  bytes.resize(read);
  ended_ = read == 0;

  UErrorCode status = U_ZERO_ERROR;
  if (!std::exchange(begun_, true)) {
    int32_t mark = 0;
    if (const char* marked = ucnv_detectUnicodeSignature(bytes.data(), read, &mark, &status)) {
      encoding_ = marked;
    }
    bytes.erase(0, mark);
    if (!encoding_.empty() && encoding_ != "UTF-8") {
      converter_.reset(ucnv_open(encoding_.c_str(), &status), ucnv_close);
    }
    if (U_FAILURE(status) != 0) {
      return Invalid("--encoding \"", encoding_, "\" is not one that is known");
    }
  }
  buffer_.erase(0, std::exchange(start_, 0));
  if (!converter_) {
    buffer_ += bytes;
    return absl::OkStatus();
  }
  std::u16string units((2 * bytes.size()) + 8, 0);
  char16_t* out = units.data();
  const char* in = bytes.data();
  ucnv_toUnicode(converter_.get(), &out, out + units.size(), &in, in + bytes.size(), nullptr,
                 static_cast<UBool>(ended_), &status);
  icu::UnicodeString(units.data(), static_cast<int32_t>(out - units.data())).toUTF8String(buffer_);
  return absl::OkStatus();
}

double Lines::Progress() const {
  return size_ == 0 ? 0 : static_cast<double>(gzoffset(file_.get())) / static_cast<double>(size_);
}

absl::Status CheckUtf8(std::string_view field, std::string_view text) {
  if (google::protobuf::internal::IsStructurallyValidUTF8(text.data(),
                                                          static_cast<int>(text.size()))) {
    return absl::OkStatus();
  }
  return Invalid(Absl(field),
                 " is not UTF-8; name the file's encoding, as in --encoding windows-1252");
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 60;
  const std::string_view shown = text.substr(0, kLongest);
  return absl::StrCat("\"",
                      CheckUtf8("", shown).ok() ? absl::Utf8SafeCEscape(Absl(shown))
                                                : absl::CHexEscape(Absl(shown)),
                      text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace longtail
