#include "formats/event_file.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "core/base/status.h"
#include "core/history/behavior.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

absl::flat_hash_map<std::string, std::string> UsualSpellings() {
  absl::flat_hash_map<std::string, std::string> spellings = {{"pv", "view"},
                                                             {"pageview", "view"},
                                                             {"viewitem", "view"},
                                                             {"watch", "view"},
                                                             {"read", "view"},
                                                             {"fav", "favorite"},
                                                             {"favourite", "favorite"},
                                                             {"like", "favorite"},
                                                             {"collect", "favorite"},
                                                             {"wishlist", "favorite"},
                                                             {"addtocart", "cart"},
                                                             {"removefromcart", "cart_remove"},
                                                             {"buy", "purchase"},
                                                             {"order", "purchase"},
                                                             {"transaction", "purchase"},
                                                             {"refund", "return"}};
  for (const std::string_view name : kBehaviorNames) spellings[Squeeze(name)] = name;
  return spellings;
}

bool IsFromJd(const Columns& columns) { return columns.Find("sku_id") && columns.Find("model_id"); }

// Without this, a user column of an unknown name would make every event anonymous in silence.
absl::Status NamesItsPeople(const FileOptions& options, const Header& header,
                            const Fields& fields) {
  const bool named = fields.Column(Field::kUserId) || fields.Column(Field::kSessionId) ||
                     fields.Column(Field::kRecommendationId);
  return named || options.map.contains("user_id") ? absl::OkStatus()
                                                  : NoColumn(Field::kUserId, header);
}

}  // namespace

absl::StatusOr<EventFile> EventFile::Open(const FileOptions& options) {
  ASSIGN_OR_RETURN(auto file, RecordFile::Open(options, kEventFields,
                                               [&](const Header& header, const Fields& fields) {
                                                 return NamesItsPeople(options, header, fields);
                                               }));
  return EventFile(std::move(file));
}

absl::StatusOr<EventFile> EventFile::Over(const FileOptions& options,
                                          std::unique_ptr<Table> table) {
  ASSIGN_OR_RETURN(auto file, RecordFile::Over(options, kEventFields, std::move(table)));
  RETURN_IF_ERROR(NamesItsPeople(options, file->table().header(), file->fields()));
  return EventFile(std::move(file));
}

EventFile::EventFile(std::unique_ptr<RecordFile> file)
    : file_(std::move(file)),
      from_jd_(IsFromJd(Columns(file_->table().header()))),
      behaviors_(UsualSpellings()) {
  if (from_jd_) {
    behaviors_.insert({{"1", "view"},
                       {"2", "cart"},
                       {"3", "cart_remove"},
                       {"4", "purchase"},
                       {"5", "favorite"},
                       {"6", "click"}});
  }
  for (const auto& [code, behavior] : file_->options().behavior_map) {
    behaviors_[absl::AsciiStrToLower(code)] = behavior;
  }
  const Fields& fields = file_->fields();
  if (!file_->options().behavior.empty() || fields.Column(Field::kBehavior) ||
      fields.Column(Field::kReward)) {
    return;
  }
  usual_behavior_ = fields.Column(Field::kQuantity) ? "purchase" : "view";
}

absl::Status EventFile::Read(const Row& row, v1::Event& event) {
  RETURN_IF_ERROR(row.fault);
  const Fields& fields = file_->fields();
  RETURN_IF_ERROR(fields.Text(row, Field::kItemId, *event.mutable_item_id()));
  RETURN_IF_ERROR(fields.Text(row, Field::kUserId, *event.mutable_user_id()));
  RETURN_IF_ERROR(fields.Text(row, Field::kSessionId, *event.mutable_session_id()));
  RETURN_IF_ERROR(fields.Text(row, Field::kEventId, *event.mutable_event_id()));
  RETURN_IF_ERROR(fields.Text(row, Field::kRecommendationId, *event.mutable_recommendation_id()));
  for (std::string* id : {event.mutable_user_id(), event.mutable_session_id(),
                          event.mutable_event_id(), event.mutable_recommendation_id()}) {
    if (!file_->table().is_json() && IsMissing(*id)) id->clear();
  }
  if (from_jd_ && event.user_id().ends_with(".0")) {
    event.mutable_user_id()->resize(event.user_id().size() - 2);
  }
  RETURN_IF_ERROR(ReadBehavior(row, event));
  RETURN_IF_ERROR(ReadAmounts(row, event));
  ASSIGN_OR_RETURN(const std::optional<Micros> time, file_->Time(row, Field::kTime));
  if (time) WriteTime(*time, *event.mutable_time());
  anonymous_ += event.user_id().empty() && event.session_id().empty() ? 1 : 0;
  return absl::OkStatus();
}

absl::Status EventFile::ReadBehavior(const Row& row, v1::Event& event) const {
  std::string& behavior = *event.mutable_behavior();
  behavior = file_->options().behavior;
  if (behavior.empty()) RETURN_IF_ERROR(file_->fields().Text(row, Field::kBehavior, behavior));
  if (behavior.empty()) behavior = usual_behavior_;
  if (behavior.empty()) return absl::OkStatus();
  auto known = behaviors_.find(absl::AsciiStrToLower(behavior));
  if (known == behaviors_.end() && absl::ascii_isalpha(behavior[0])) {
    known = behaviors_.find(Squeeze(behavior));
  }
  if (known != behaviors_.end()) {
    behavior = known->second;
  } else if (!absl::ascii_isalpha(behavior[0])) {
    return Invalid("behavior ", Quote(behavior),
                   " is a code; say what each means, as in --behavior-map 1=view,2=purchase");
  }
  return absl::OkStatus();
}

absl::Status EventFile::ReadAmounts(const Row& row, v1::Event& event) {
  const auto read = [&](Field field) -> absl::StatusOr<std::optional<double>> {
    const std::string_view cell = file_->fields().Cell(row, field);
    if (IsMissing(cell)) return std::nullopt;
    return file_->numbers().Read(FieldName(field), cell);
  };
  ASSIGN_OR_RETURN(const auto value, read(Field::kValue));
  ASSIGN_OR_RETURN(const auto quantity, read(Field::kQuantity));
  ASSIGN_OR_RETURN(const auto price, read(Field::kPrice));
  ASSIGN_OR_RETURN(const auto reward, read(Field::kReward));
  event.set_value(value.value_or(std::abs(quantity.value_or(1)) * price.value_or(0)));
  if (reward) event.set_reward(*reward);
  if (quantity.value_or(0) < 0 && event.behavior() == "purchase") event.set_behavior("return");
  return absl::OkStatus();
}

std::vector<std::string> EventFile::Notes() const {
  std::vector<std::string> notes;
  if (!usual_behavior_.empty()) {
    notes.push_back(absl::StrCat("no column names a behaviour, so each row is a ", usual_behavior_,
                                 "; --behavior or --map behavior=COLUMN changes that"));
  }
  if (!file_->fields().Column(Field::kTime)) {
    notes.emplace_back("no column gives a time; if one does, name it with --map time=COLUMN");
  }
  if (anonymous_ > 0) {
    notes.push_back(absl::StrCat(
        anonymous_, " rows name no user or session, and count only towards popularity"));
  }
  return notes;
}

}  // namespace longtail
