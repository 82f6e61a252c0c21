#include "client/formats/open_bandit_log.h"

#include <algorithm>
#include <cmath>

#include "client/formats/catalog_file.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

constexpr std::array kLogFields = {Field::kItemId, Field::kUserId, Field::kTime};
constexpr std::array<std::string_view, 3> kPropensityNames = {"propensity_score", "propensity",
                                                              "pscore"};
constexpr std::array<std::string_view, 2> kRewardNames = {"click", "reward"};

absl::StatusOr<std::unique_ptr<RecordFile>> OpenRows(const FileOptions& options) {
  return RecordFile::Open(options, kLogFields, [](const Header& header, const Fields& /*fields*/) {
    const Columns columns(header);
    if (columns.Find(kPropensityNames) && columns.Find(kRewardNames)) return absl::OkStatus();
    return Invalid("needs the columns propensity_score and click; it has ", ListColumns(header));
  });
}

class OpenBanditLog : public DecisionLog {
 public:
  absl::Status Start(const FileOptions& options) {
    ASSIGN_OR_RETURN(file_, OpenRows(options));
    const Header& header = file_->table().header();
    const Columns columns(header);
    position_ = columns.Find("position");
    propensity_ = columns.Find(kPropensityNames).value_or(0);
    reward_ = columns.Find(kRewardNames).value_or(0);
    for (size_t column = 0; column < header.size(); ++column) {
      if (Squeeze(header[column]).starts_with("userfeature")) features_.push_back(column);
    }
    for (Row row;;) {
      ASSIGN_OR_RETURN(const bool more, file_->Next(row));
      if (!more) break;
      if (const auto id = file_->fields().Cell(row, Field::kItemId); !id.empty()) {
        offered_.Intern(id);
      }
      if (offered_.size() > limits::kCandidates) {
        return Invalid("names over ", limits::kCandidates, " items");
      }
      if (position_ && row[*position_] == "0") first_position_ = 0;
    }
    ASSIGN_OR_RETURN(file_, OpenRows(options));
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Next(LoggedRound& round) override {
    Row row;
    ASSIGN_OR_RETURN(const bool more, file_->Next(row));
    if (more) RETURN_IF_ERROR(Within(absl::StrCat("line ", row.line), Read(row, round)));
    return more;
  }

  double Progress() const override { return file_->table().Progress(); }

 private:
  absl::Status Read(const Row& row, LoggedRound& round) {
    RETURN_IF_ERROR(row.fault);
    Numbers& numbers = file_->numbers();
    ASSIGN_OR_RETURN(const auto time, file_->Time(row, Field::kTime));
    Visit& visit = Begin(round, time.value_or(0));
    google::protobuf::Struct features;
    for (const size_t column : features_) {
      (*features.mutable_fields())[file_->table().header()[column]] =
          CellValue(row[column], numbers);
    }
    ASSIGN_OR_RETURN(Attributes context, ReadAttributes("the row", features));
    Describe(visit, std::move(context));
    if (const auto id = file_->fields().Cell(row, Field::kUserId); !id.empty()) {
      visit.user = users_.Intern(id);
    }
    for (uint32_t item = 0; item < offered_.size(); ++item) {
      visit.candidates.push_back(Meet(offered_.Id(ItemIndex{item}), round));
    }
    round.item = Meet(file_->fields().Cell(row, Field::kItemId), round);
    ASSIGN_OR_RETURN(round.propensity, numbers.Read("the propensity", row[propensity_]));
    ASSIGN_OR_RETURN(round.reward, numbers.Read("the reward", row[reward_]));
    if (position_) {
      ASSIGN_OR_RETURN(const double position, numbers.Read("the position", row[*position_]));
      if (position < first_position_ || position > limits::kCount ||
          position != std::floor(position)) {
        return Invalid("position ", position, " is not a slot of a list");
      }
      round.position = static_cast<size_t>(position - first_position_);
    }
    visit.count = round.position + 1;
    return Check(round);
  }

  std::unique_ptr<RecordFile> file_;
  IdTable<ItemIndex> offered_;
  std::optional<size_t> position_;
  size_t propensity_ = 0;
  size_t reward_ = 0;
  std::vector<size_t> features_;
  double first_position_ = 1;
};

}  // namespace

absl::StatusOr<std::unique_ptr<DecisionLog>> OpenOpenBanditLog(const FileOptions& options) {
  auto log = std::make_unique<OpenBanditLog>();
  RETURN_IF_ERROR(log->Start(options));
  return log;
}

}  // namespace longtail
