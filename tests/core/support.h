#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/engine/records.h"
#include "core/eval/spec.h"

namespace longtail {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

inline constexpr Micros kStart = 20'000 * kDay;

// Runs the body once with each instruction set that this machine has.
template <typename Body>
void ForEachSimdTarget(Body body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

inline std::vector<float> RandomVector(size_t size, Random& random) {
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(random.Normal());
  return values;
}

inline Event Did(const std::string& user, const std::string& item, Behavior behavior) {
  return {.visitor = {user}, .item_id = item, .behavior = behavior};
}

inline std::vector<std::string> ItemIds(const Decision& decision) {
  std::vector<std::string> ids;
  ids.reserve(decision.slots.size());
  for (const Slot& slot : decision.slots) ids.push_back(slot.item_id);
  return ids;
}

inline Spec SpecOf(std::string_view text) { return *Spec::Parse(text); }

}  // namespace longtail
