#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/time.h"
#include "longtail/storage/v1/snapshot.pb.h"

namespace longtail {

// Messages that hold this one's record between them, with at most `most_bytes` of it in each.
std::vector<storage::v1::Message> CutToPieces(const storage::v1::Message& message,
                                              size_t most_bytes);

// Puts records together again. One whose sender died on the way is dropped, on every replica alike.
class Pieces {
 public:
  explicit Pieces(storage::v1::PartialRecords partial = {}) : partial_(std::move(partial)) {}

  // Returns the record's bytes with its last piece. `key` starts with eight bytes for the sender.
  std::optional<std::string> Add(std::string_view key, const storage::v1::Message::Piece& piece,
                                 Micros now);
  // Drops the records whose next piece can no longer come.
  void Expire(Micros now);

  const storage::v1::PartialRecords& partial() const { return partial_; }

 private:
  storage::v1::PartialRecords partial_;
};

}  // namespace longtail
