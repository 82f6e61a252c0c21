#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "absl/status/statusor.h"
#include "core/engine/records.h"

namespace longtail {

// The ordered record of every change. One thread at a time may use it.
class Log {
 public:
  virtual ~Log() = default;

  // Stores records from `offset` on, and returns their size. Once it has, they outlive the process;
  // with `sync`, they and all before them outlive a power cut too.
  virtual absl::StatusOr<uint64_t> Append(uint64_t offset, std::span<const Record> records,
                                          bool sync) = 0;

  // Visits each record from `offset` on. A gap or a damaged record is DATA_LOSS.
  virtual absl::Status Read(uint64_t offset, const std::function<absl::Status(Record)>& visit) = 0;

  // Lets go of the records before `offset`.
  virtual absl::Status Truncate(uint64_t offset) = 0;
};

}  // namespace longtail
