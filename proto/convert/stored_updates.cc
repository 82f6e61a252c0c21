// Updates of items and users, to and from their stored form.
#include "proto/convert/records.h"

namespace longtail {
namespace {

void PackChanges(const AttributeChanges& changes, stored::AttributeChanges& out) {
  PackAll(changes.set, out.mutable_set());
  out.mutable_removed()->Assign(changes.removed.begin(), changes.removed.end());
  out.set_replaces(changes.replaces);
}

AttributeChanges UnpackChanges(const stored::AttributeChanges& in) {
  return {UnpackAll(in.set()), {std::from_range, in.removed()}, in.replaces()};
}

void PackEdge(std::optional<Micros> time, stored::ItemUpdate::Edge& out) {
  if (time) out.set_time(*time);
}

std::optional<Micros> UnpackEdge(const stored::ItemUpdate::Edge& in) {
  return in.has_time() ? std::optional(in.time()) : std::nullopt;
}

}  // namespace

void Pack(const ItemUpdate& update, stored::ItemUpdate& out) {
  out.set_id(update.id);
  PackChanges(update.attributes, *out.mutable_attributes());
  if (update.hidden) out.set_hidden(*update.hidden);
  if (update.available_from) PackEdge(*update.available_from, *out.mutable_available_from());
  if (update.available_until) PackEdge(*update.available_until, *out.mutable_available_until());
}

ItemUpdate Unpack(const stored::ItemUpdate& in) {
  ItemUpdate update{in.id(), UnpackChanges(in.attributes())};
  if (in.has_hidden()) update.hidden = in.hidden();
  if (in.has_available_from()) update.available_from.emplace(UnpackEdge(in.available_from()));
  if (in.has_available_until()) update.available_until.emplace(UnpackEdge(in.available_until()));
  return update;
}

void Pack(const UserUpdate& update, stored::UserUpdate& out) {
  out.set_id(update.id);
  PackChanges(update.attributes, *out.mutable_attributes());
}

UserUpdate Unpack(const stored::UserUpdate& in) {
  return {in.id(), UnpackChanges(in.attributes())};
}

}  // namespace longtail
