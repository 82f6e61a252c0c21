#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/id_table.h"
#include "core/engine/records.h"
#include "core/history/histories.h"

namespace longtail {

// A log to learn from, and what each user went on to choose.
struct Split {
  struct Case {
    UserIndex user{};
    // Distinct. An index from `items` on is one that the log never met, and no ranker can find.
    std::vector<ItemIndex> answers;
  };

  Histories train;
  size_t items = 0;
  std::vector<Attributes> attributes;   // Of each item.
  Behavior goal = Behavior::kPurchase;  // The strongest behaviour in the test part.
  std::vector<Case> cases;
};

struct SplitOptions {
  // Without a test part, the share of the events, by time, that is trained on.
  double train_share = 2.0 / 3;
  // Items with fewer goal events in both parts together are dropped, and then such users.
  size_t least_item_goals = 0;
  size_t least_user_goals = 0;
};

class SplitBuilder {
 public:
  void Add(const Event& event, bool test);
  void Describe(Item item) { described_.push_back(std::move(item)); }

  absl::StatusOr<Split> Build(const SplitOptions& options) &&;

 private:
  struct Row {
    Action action;
    std::optional<UserIndex> user;
    bool test = false;
  };

  absl::Status CutByTime(double train_share);
  void DropRare(Behavior goal, const SplitOptions& options);

  IdTable<UserIndex> users_;
  IdTable<ItemIndex> items_;
  std::vector<Row> rows_;
  std::vector<Item> described_;
  bool has_test_part_ = false;
};

}  // namespace longtail
