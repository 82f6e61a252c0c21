#include "server/log/receipt.h"

#include "server/store/encoding.h"

namespace longtail {

uint64_t Receipt::Read() const {
  std::string bytes(16, 0);
  std::ifstream(path_).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  const uint64_t offset = ReadBigEndian(bytes);
  return ReadBigEndian(bytes.substr(8)) == ~offset ? offset : 0;
}

void Receipt::Write(uint64_t offset) {
  if (!file_.is_open()) file_.open(path_);
  file_.seekp(0) << BigEndian(offset) << BigEndian(~offset) << std::flush;
  if (!file_) file_ = {};  // The next write tries afresh.
}

}  // namespace longtail
