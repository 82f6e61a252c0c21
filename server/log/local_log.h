#pragma once

#include "server/log/log.h"
#include "server/store/database.h"

namespace longtail {

// The log of a single node, in its data directory.
class LocalLog : public Log {
 public:
  explicit LocalLog(const Database& database) : database_(database) {}

  absl::StatusOr<uint64_t> Append(uint64_t offset, std::span<const Record> records,
                                  bool sync) override;
  absl::Status Read(uint64_t offset, const std::function<absl::Status(Record)>& visit) override;
  absl::Status Truncate(uint64_t offset) override;

 private:
  const Database& database_;
};

}  // namespace longtail
