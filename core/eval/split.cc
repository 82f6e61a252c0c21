#include "core/eval/split.h"

#include <algorithm>

#include "core/base/status.h"

namespace longtail {

void SplitBuilder::Add(const Event& event, bool test) {
  has_test_part_ |= test;
  if (!event.behavior || event.behavior == Behavior::kImpression || event.item_id.empty()) return;
  Row row{.action = {event.time.value_or(0), *event.behavior, items_.Intern(event.item_id)},
          .test = test};
  if (const std::string key = event.visitor.Key(); !key.empty()) row.user = users_.Intern(key);
  rows_.push_back(row);
}

absl::Status SplitBuilder::CutByTime(double train_share) {
  std::ranges::stable_sort(rows_, {}, [](const Row& row) { return Micros{row.action.time}; });
  const Micros cut =
      rows_[static_cast<size_t>(train_share * static_cast<double>(rows_.size() - 1))].action.time;
  if (rows_.back().action.time == cut) {
    return Invalid(
        "the log has too few different times to be split by time; give --train and --test");
  }
  for (Row& row : rows_) row.test = row.action.time > cut;
  return absl::OkStatus();
}

void SplitBuilder::DropRare(Behavior goal, const SplitOptions& options) {
  const auto drop = [&](size_t groups, size_t least, auto group_of) {
    std::vector<size_t> goals(groups);
    for (const Row& row : rows_) goals[group_of(row)] += row.action.behavior == goal ? 1 : 0;
    std::erase_if(rows_, [&](const Row& row) { return goals[group_of(row)] < least; });
  };
  drop(items_.size(), options.least_item_goals,
       [](const Row& row) { return Raw(row.action.item); });
  drop(users_.size() + 1, options.least_user_goals,
       [](const Row& row) { return row.user ? Raw(*row.user) + 1 : 0; });
}

absl::StatusOr<Split> SplitBuilder::Build(const SplitOptions& options) && {
  if (rows_.empty()) return Invalid("there are no events");
  if (!has_test_part_) RETURN_IF_ERROR(CutByTime(options.train_share));
  Split split{.goal = Behavior::kView};
  for (const Row& row : rows_) {
    if (row.test && Reaches(row.action.behavior, split.goal)) split.goal = row.action.behavior;
  }
  DropRare(split.goal, options);
  std::ranges::stable_partition(rows_, [](const Row& row) { return !row.test; });

  // Items are numbered again, so that those in the training part come first.
  IdTable<ItemIndex> items;
  std::vector<std::vector<ItemIndex>> answers(users_.size());
  for (Row& row : rows_) {
    row.action.item = items.Intern(items_.Id(row.action.item));
    if (!row.test) {
      row.user ? split.train.Add(*row.user, row.action) : split.train.AddAnonymous(row.action);
      split.items = items.size();
    } else if (row.user && row.action.behavior == split.goal) {
      answers[Raw(*row.user)].push_back(row.action.item);
    }
  }
  split.attributes.resize(split.items);
  for (Item& item : described_) {
    const auto index = items.Find(item.id);
    if (index && Raw(*index) < split.items) {
      split.attributes[Raw(*index)] = std::move(item.attributes);
    }
  }
  for (uint32_t user = 0; user < answers.size(); ++user) {
    std::vector<ItemIndex>& own = answers[user];
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
    if (!own.empty()) split.cases.push_back({UserIndex{user}, std::move(own)});
  }
  if (split.items == 0) return Invalid("no event is left to train on");
  if (split.cases.empty()) {
    return Invalid("no user is left with a ", Absl(Name(split.goal)), " to predict");
  }
  return split;
}

}  // namespace longtail
