#include "server/rpc/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>

#include "absl/cleanup/cleanup.h"
#include "core/base/status.h"

namespace longtail {

absl::StatusOr<std::string> Gunzip(std::string_view bytes, size_t most_bytes) {
  constexpr int kGzipOnly = 16;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  int code = inflateInit2(&stream, kGzipOnly + MAX_WBITS);
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  std::string text;
  for (std::array<char, 16 << 10> block; code == Z_OK;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    code = inflate(&stream, Z_NO_FLUSH);
    if (stream.total_out > most_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the message expands to over ", most_bytes, " bytes"));
    }
    text.append(block.data(), block.size() - stream.avail_out);
  }
  if (code != Z_STREAM_END || stream.avail_in > 0) return Invalid("the message is not valid gzip");
  return text;
}

}  // namespace longtail
