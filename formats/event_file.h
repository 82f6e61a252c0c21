#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/record_file.h"
#include "longtail/v1/recommender.pb.h"

namespace longtail {

inline constexpr std::array kEventFields = {
    Field::kItemId, Field::kUserId,   Field::kSessionId, Field::kBehavior, Field::kTime,
    Field::kValue,  Field::kQuantity, Field::kPrice,     Field::kEventId,  Field::kRecommendationId,
    Field::kReward};

// Turns a file's rows into events.
class EventFile {
 public:
  static absl::StatusOr<EventFile> Open(const FileOptions& options);
  static absl::StatusOr<EventFile> Over(const FileOptions& options, std::unique_ptr<Table> table);

  // INVALID_ARGUMENT rejects the row; any other error ends the reading.
  absl::Status Read(const Row& row, v1::Event& event);

  RecordFile& file() { return *file_; }

  // What the user should know of how the rows were read.
  std::vector<std::string> Notes() const;

 private:
  explicit EventFile(std::unique_ptr<RecordFile> file);

  absl::Status ReadBehavior(const Row& row, v1::Event& event) const;
  absl::Status ReadAmounts(const Row& row, v1::Event& event);

  std::unique_ptr<RecordFile> file_;
  bool from_jd_;  // JD.com's action log has codes for behaviours, and user ids like "1234.0".
  absl::flat_hash_map<std::string, std::string> behaviors_;  // By squeezed spelling.
  std::string usual_behavior_;                               // For a file that names none.
  uint64_t anonymous_ = 0;
};

}  // namespace longtail
