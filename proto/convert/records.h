#pragma once

#include "absl/status/statusor.h"
#include "core/engine/ledger.h"
#include "core/engine/records.h"
#include "proto/convert/stored_settings.h"

// The core's records, to and from their stored form. What is unpacked has passed its checksum.
namespace longtail {

void Pack(const Attribute& attribute, stored::Attribute& out);
void Pack(const Event& event, stored::Event& out);
void Pack(const Slot& slot, stored::Slot& out);
void Pack(const Item& item, stored::Item& out);
void Pack(const User& user, stored::User& out);
void Pack(const ItemUpdate& update, stored::ItemUpdate& out);
void Pack(const UserUpdate& update, stored::UserUpdate& out);
void Pack(const Showing& showing, stored::Showing& out);
void Pack(const Round& round, stored::Round& out);
void Pack(const KeptDecision& kept, stored::KeptDecision& out);
void Pack(const Record& record, stored::Record& out);

Attribute Unpack(const stored::Attribute& in);
Event Unpack(const stored::Event& in);
Slot Unpack(const stored::Slot& in);
Item Unpack(const stored::Item& in);
User Unpack(const stored::User& in);
ItemUpdate Unpack(const stored::ItemUpdate& in);
UserUpdate Unpack(const stored::UserUpdate& in);
Showing Unpack(const stored::Showing& in);
Round Unpack(const stored::Round& in);
KeptDecision Unpack(const stored::KeptDecision& in);

// Fails on a kind of change that this release does not know.
absl::StatusOr<Record> Unpack(const stored::Record& in);

template <typename Values, typename Message>
void PackAll(const Values& values, google::protobuf::RepeatedPtrField<Message>* out) {
  for (const auto& value : values) Pack(value, *out->Add());
}

template <typename Message>
auto UnpackAll(const google::protobuf::RepeatedPtrField<Message>& in) {
  std::vector<decltype(Unpack(in[0]))> values;
  values.reserve(in.size());
  for (const Message& message : in) values.push_back(Unpack(message));
  return values;
}

}  // namespace longtail
