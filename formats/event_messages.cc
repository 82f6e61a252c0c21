#include "formats/event_messages.h"

#include "core/base/status.h"

namespace longtail {

absl::StatusOr<EventMessages> EventMessages::Create(FileOptions options) {
  RETURN_IF_ERROR(Times::Create(options).status());
  for (const auto& [name, key] : options.map) {
    RETURN_IF_ERROR(MappedField(name, kEventFields).status());
  }
  return EventMessages(std::move(options));
}

absl::Status EventMessages::Read(std::string_view text, v1::Event& event) {
  constexpr size_t kMostReaders = 64;
  constexpr size_t kLongest = 64 << 10;
  if (text.size() > kLongest) return Invalid("the message is over ", kLongest, " bytes");
  auto table = std::make_unique<Table>();
  Row row;
  table->ReadObject({.text = std::string(text)}, row);
  RETURN_IF_ERROR(row.fault);
  // A message may leave out an optional field, mapped or not.
  for (const auto& [field, key] : options_.map) {
    if (field != "user_id") table->Expect(key);
  }
  auto reader = readers_.find(table->header());
  if (reader == readers_.end()) {
    if (readers_.size() == kMostReaders) readers_.clear();
    Header header = table->header();
    FileOptions options = options_;
    // With its user's key missing, a message must still name a session or a list.
    if (options.map.contains("user_id") && !Columns(header).Find(options.map["user_id"])) {
      options.map.erase("user_id");
    }
    ASSIGN_OR_RETURN(EventFile file, EventFile::Over(options, std::move(table)));
    reader = readers_.emplace(std::move(header), std::move(file)).first;
  }
  reader->second.file().ForgetEarlierRows();
  return reader->second.Read(row, event);
}

}  // namespace longtail
