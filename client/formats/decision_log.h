#pragma once

#include <memory>
#include <string>

#include "core/bandit/feature_space.h"
#include "core/base/id_table.h"
#include "core/eval/off_policy.h"
#include "formats/file_options.h"

namespace longtail {

// A file of logged decisions with their propensities and rewards.
class DecisionLog {
 public:
  // Tells the format from the first line: Longtail's own export, Yahoo's R6A or R6B lines, or else
  // a table like the Open Bandit data set's. `scenario` picks from an export; empty takes all.
  static absl::StatusOr<std::unique_ptr<DecisionLog>> Open(const FileOptions& options,
                                                           const std::string& scenario);

  virtual ~DecisionLog() = default;

  // False at the end. A bad row is an error that names its line, since skipping it would bias the
  // estimates.
  virtual absl::StatusOr<bool> Next(LoggedRound& round) = 0;
  virtual double Progress() const = 0;

 protected:
  // Starts the next round, and returns its visit to be filled in.
  Visit& Begin(LoggedRound& round, Micros time);

  // The item's index. A new item joins the round's arrivals.
  ItemIndex Meet(std::string_view id, LoggedRound& round);

  // Sets the visit's context, and its x as the server would encode it.
  void Describe(Visit& visit, Attributes context);

  // Checks what a round needs in any format.
  static absl::Status Check(const LoggedRound& round);

  IdTable<UserIndex> users_;

 private:
  IdTable<ItemIndex> items_;
  FeatureSpace features_;
  uint64_t rounds_ = 0;
  Micros time_ = 0;
};

}  // namespace longtail
