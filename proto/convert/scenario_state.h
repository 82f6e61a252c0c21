#pragma once

#include "core/engine/tenant.h"
#include "longtail/storage/v1/snapshot.pb.h"
#include "proto/convert/records.h"

// A scenario's state, to and from its stored form. Its arms, held rounds and visitors are parts of
// their own.
namespace longtail {

void Pack(const Scenario& scenario, stored::ScenarioStart& out);
void Pack(const Arms::Entry& entry, stored::ArmEntry& out);

void Pack(std::span<const Fatigue::Entry> entries, stored::TiredVisitor& out);

void Restore(const stored::TiredVisitor& in, Scenario& scenario);
void Restore(const stored::ScenarioStart& in, Scenario& scenario);
void Restore(const stored::ArmEntry& in, Scenario& scenario);

// Copies a stored list into an array of fixed size.
template <typename Stored, typename Array>
void Fill(const Stored& in, Array&& out) {
  std::copy_n(in.begin(), std::min<size_t>(in.size(), out.size()), out.begin());
}

}  // namespace longtail
