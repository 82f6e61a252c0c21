#pragma once

#include "server/log/log.h"
#include "server/log/receipt.h"
#include "server/store/state.h"

namespace longtail {

// The log of a single node, in its data directory. Decisions outlive the process once they are
// submitted, and a power cut once any other record has followed them.
class LocalLog : public Log {
 public:
  explicit LocalLog(State& state)
      : state_(state), receipt_(Database::PathIn(state.options().directory) + "/ACKNOWLEDGED") {}

  // Folds the records that follow the snapshot. A gap or a damaged record is DATA_LOSS.
  absl::Status Replay();

  void Submit(std::vector<Submission> group, std::vector<std::function<void()>> syncs) override;
  void Retire(Micros horizon) override { state_.SetHorizon(horizon); }
  bool Advance() override;
  Health health() const override { return *health_.Read(); }

 private:
  absl::Status Append(std::vector<Submission>& group);

  State& state_;
  Receipt receipt_;
  Guarded<Health> health_;
};

}  // namespace longtail
