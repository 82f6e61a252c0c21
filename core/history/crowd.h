#pragma once

#include "core/history/histories.h"
#include "core/history/users.h"

namespace longtail {

// Tells an id under which a shop logs all of its guests from a person who buys a lot. It is made
// from one table and asked with the other, since a request holds one lock at a time.
class CrowdTest {
 public:
  static constexpr size_t kFewestActions = 100;  // Unless it has been marked.

  CrowdTest(const Users& users, UserIndex user);

  // It has been marked, or has the history of a crowd.
  bool IsCrowd(const Histories& histories) const;
  // It has more sessions than one person could.
  bool HasCrowdsSessions(const Histories& histories) const;

 private:
  enum class Name : uint8_t { kOrdinary, kZero, kPlaceholder };

  UserIndex user_;
  Name name_ = Name::kOrdinary;
  bool marked_;
  size_t sessions_;
  size_t others_;  // Other users, and the sessions that have joined them.
  size_t others_sessions_;
};

}  // namespace longtail
