#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "core/base/ids.h"
#include "core/base/item_set.h"

namespace longtail {

// How often each item was shown in the latest showings, with the exact Gini index of those counts.
// Only members count towards ranks, Gini and coverage. Not thread-safe.
class Exposure {
 public:
  static constexpr size_t kWindow = 1 << 20;

  explicit Exposure(size_t window = kWindow) : window_(window) {}

  void SetMember(ItemIndex item, bool member);

  // Counts a showing, and forgets the oldest if the window is full. Takes constant time.
  void Show(ItemIndex item);

  // As if these items had never been members, or been shown.
  void Forget(const ItemSet& items);

  uint32_t Count(ItemIndex item) const {
    return Raw(item) < counts_.size() ? counts_[Raw(item)] : 0;
  }

  // The number of members shown at most `count` times.
  size_t Rank(uint32_t count) const { return members_.size() - Above(count); }

  // Σ (2j − n − 1)·p_j / (n − 1), where p_j is the share of the j-th least shown member.
  double Gini() const;

  // The same, were these the members.
  double GiniAmong(const ItemSet& members) const;

  // The share of members shown at least once.
  double Coverage() const;

  // The share of showings that the least shown 0, 1/steps, ... of the members got. Empty if none
  // has been shown.
  std::vector<double> Lorenz(size_t steps) const;

  const ItemSet& member_set() const { return members_; }
  size_t members() const { return members_.size(); }
  const std::deque<ItemIndex>& showings() const { return showings_; }

 private:
  size_t Above(uint32_t count) const { return count < above_.size() ? above_[count] : 0; }
  void Raise(uint32_t from);
  void Lower(uint32_t from);

  size_t window_;
  std::deque<ItemIndex> showings_;
  std::vector<uint32_t> counts_;
  ItemSet members_;
  std::vector<uint32_t> above_;  // For each count, the members shown more often than that.
  // Gini's numerator is Σ |c_a − c_b| over pairs, which is Σ above·(n − above) over counts:
  // n·total − squares. This form stays exact when n changes.
  int64_t total_ = 0;
  int64_t squares_ = 0;
};

}  // namespace longtail
