#pragma once

#include <deque>
#include <ranges>

#include "core/history/users.h"

namespace longtail {

// The sessions that requests to this server have joined to users, while those requests' decisions
// are on their way to the fold. Not thread-safe.
class Logins {
 public:
  void Add(const Visitor& visitor) {
    constexpr size_t kMost = 1024;  // A tenth of a second's worth, at the most that a server takes.
    if (pending_.size() == kMost) pending_.pop_front();
    pending_.push_back(visitor);
  }

  // Once the fold has joined the session, or erased either id.
  void Drop(const auto& is_settled) { std::erase_if(pending_, is_settled); }
  bool empty() const { return pending_.empty(); }

  // A visitor who gave one id, with the other that their latest login had.
  Visitor Complete(const Visitor& visitor) const {
    if (visitor.user_id.empty() == visitor.session_id.empty()) return visitor;
    for (const Visitor& login : pending_ | std::views::reverse) {
      if (login.user_id == visitor.user_id || login.session_id == visitor.session_id) return login;
    }
    return visitor;
  }

 private:
  std::deque<Visitor> pending_;
};

}  // namespace longtail
