#include "core/bandit/exposure.h"

namespace longtail {

void Exposure::SetMember(ItemIndex item, bool member) {
  if (member == members_.Contains(item)) return;
  if (member) {
    members_.Insert(item);
    for (uint32_t count = 0; count < Count(item); ++count) Raise(count);
  } else {
    members_.Erase(item);
    for (uint32_t count = Count(item); count > 0; --count) Lower(count);
  }
}

void Exposure::Show(ItemIndex item) {
  if (showings_.size() == window_) {
    const ItemIndex oldest = showings_.front();
    showings_.pop_front();
    if (members_.Contains(oldest)) Lower(counts_[Raw(oldest)]);
    --counts_[Raw(oldest)];
  }
  showings_.push_back(item);
  if (Raw(item) >= counts_.size()) counts_.resize(Raw(item) + 1);
  if (members_.Contains(item)) Raise(counts_[Raw(item)]);
  ++counts_[Raw(item)];
}

void Exposure::Forget(const ItemSet& items) {
  for (const ItemIndex item : items.Last(items.size())) {
    SetMember(item, false);
    if (Raw(item) < counts_.size()) counts_[Raw(item)] = 0;
  }
  std::erase_if(showings_, [&](ItemIndex item) { return items.Contains(item); });
}

double Exposure::Gini() const {
  const auto n = static_cast<int64_t>(members());
  if (n < 2 || total_ == 0) return 0;
  return static_cast<double>((n * total_) - squares_) / static_cast<double>((n - 1) * total_);
}

double Exposure::GiniAmong(const ItemSet& members) const {
  Exposure among;
  among.members_ = members;
  for (uint32_t item = 0; item < counts_.size(); ++item) {
    if (!members.Contains(ItemIndex{item})) continue;
    for (uint32_t count = 0; count < counts_[item]; ++count) among.Raise(count);
  }
  return among.Gini();
}

double Exposure::Coverage() const {
  return members() == 0 ? 0 : static_cast<double>(Above(0)) / static_cast<double>(members());
}

std::vector<double> Exposure::Lorenz(size_t steps) const {
  if (total_ == 0) return {};
  std::vector<double> shares(steps + 1);
  double passed = 0;  // Members with smaller counts, and their showings.
  double showings = 0;
  uint32_t count = 0;
  for (size_t step = 1; step <= steps; ++step) {
    const double wanted = static_cast<double>(members() * step) / static_cast<double>(steps);
    for (; static_cast<double>(Rank(count)) < wanted; ++count) {
      showings += (static_cast<double>(Rank(count)) - passed) * count;
      passed = static_cast<double>(Rank(count));
    }
    shares[step] = (showings + ((wanted - passed) * count)) / static_cast<double>(total_);
  }
  return shares;
}

void Exposure::Raise(uint32_t from) {
  if (from >= above_.size()) above_.resize(from + 1);
  squares_ += (2 * int64_t{above_[from]++}) + 1;
  ++total_;
}

void Exposure::Lower(uint32_t from) {
  squares_ -= (2 * int64_t{--above_[from - 1]}) + 1;
  --total_;
}

}  // namespace longtail
