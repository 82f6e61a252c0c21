// soak DIRECTORY OPERATIONS
//
// Drives the server's state, log, store and training through three years of a market, in made-up
// time, and prints a line of JSON for each quarter. tests/faults/test_soak.py judges them.

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/engine/recommend.h"
#include "core/engine/sweep.h"
#include "proto/convert/snapshot.h"
#include "server/log/local_log.h"
#include "server/runtime/training.h"
#include "tests/soak/market.h"

namespace longtail {
namespace {

using google::protobuf::FieldDescriptor;

constexpr int kQuarters = 12;
constexpr int kDaysInQuarter = 91;
constexpr double kFullOperations = 50e6;  // At which the sweeps' rule is the server's own.
constexpr const char* kTenant = "market";

size_t CountNonFinite(const google::protobuf::Message& message) {
  const google::protobuf::Reflection& read = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  read.ListFields(message, &fields);
  size_t count = 0;
  const auto check = [&](double value) { count += std::isfinite(value) ? 0 : 1; };
  for (const FieldDescriptor* field : fields) {
    const bool list = field->is_repeated();
    for (int i = 0; i < (list ? read.FieldSize(message, field) : 1); ++i) {
      if (field->type() == FieldDescriptor::TYPE_FLOAT) {
        check(list ? read.GetRepeatedFloat(message, field, i) : read.GetFloat(message, field));
      } else if (field->type() == FieldDescriptor::TYPE_DOUBLE) {
        check(list ? read.GetRepeatedDouble(message, field, i) : read.GetDouble(message, field));
      } else if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
        count += CountNonFinite(list ? read.GetRepeatedMessage(message, field, i)
                                     : read.GetMessage(message, field));
      }
    }
  }
  return count;
}

size_t CountNonFinite(const Tenants& tenants) {
  size_t count = 0;
  stored::Part part;
  PackTenants(tenants, [&]() -> stored::Part& {
    count += CountNonFinite(part);
    part.Clear();
    return part;
  });
  return count + CountNonFinite(part);
}

size_t ResidentBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

uint64_t DiskBytes(const std::string& directory) {
  uint64_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(Database::PathIn(directory))) {
    std::error_code gone;
    const uint64_t size = entry.file_size(gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

size_t RowsOf(const Change& change) {
  if (const auto* batch = std::get_if<EventBatch>(&change)) return batch->events.size();
  if (const auto* upserts = std::get_if<ItemUpserts>(&change)) return upserts->items.size();
  const auto* deletions = std::get_if<ItemDeletions>(&change);
  return deletions != nullptr ? deletions->item_ids.size() : 1;
}

// It plays the journal's part, since that follows the real clock.
class Soak {
 public:
  Soak(State& state, double operations)
      : state_(state),
        log_(state),
        daily_(operations / (kQuarters * kDaysInQuarter)),
        rule_{.kept = static_cast<uint32_t>(Sweep().kept * operations / kFullOperations)},
        market_(std::max<size_t>(400, rule_.kept / 5),
                [this](Change change) { Send(std::move(change)); }) {}

  absl::Status RunQuarter(Training& training) {
    for (int day = 0; day < kDaysInQuarter; ++day) RETURN_IF_ERROR(RunDay());
    std::promise<absl::Status> trained;
    training.Train(kTenant, [&](const absl::Status& status) { trained.set_value(status); });
    RETURN_IF_ERROR(trained.get_future().get());
    RETURN_IF_ERROR(TakeSnapshot());
    Report();
    return absl::OkStatus();
  }

  absl::Status RunDay() {
    const Micros midnight = now_ = ((now_ / kDay) + 1) * kDay;
    if (NeedsSweeps(tenant(), rule_)) Send(rule_);
    market_.Turn();
    const double end = daily_ * static_cast<double>(++days_);
    while (static_cast<double>(operations_) < end) {
      const double left = (end - static_cast<double>(operations_)) / daily_;
      now_ = std::max(now_, midnight + static_cast<Micros>((1 - left) * (kDay - kHour)));
      RETURN_IF_ERROR(Visit());
    }
    RETURN_IF_ERROR(log_.health().writable);
    return state_.SnapshotIsDue() ? TakeSnapshot() : absl::OkStatus();
  }

 private:
  absl::Status Visit() {
    const Market::Shopper shopper = market_.Arrive();
    Send(market_.Browse(shopper, 20));
    const Query query = market_.Ask(shopper);
    ASSIGN_OR_RETURN(const Decision list,
                     Recommend(state_.tenants(), kTenant, query, now_, operations_));
    Send(list);
    const double appeal = market_.Judge(shopper, list);
    if (query.candidate_ids.empty()) appeals_.Add(appeal);
    return absl::OkStatus();
  }

  void Send(Change change) {
    operations_ += RowsOf(change);
    std::vector<Submission> group(1);
    group[0].record = {kTenant, std::move(change), now_};
    log_.Submit(std::move(group), {});
  }

  absl::Status TakeSnapshot() {
    ASSIGN_OR_RETURN(const std::optional<Micros> horizon, state_.DueHorizon());
    if (horizon) log_.Retire(*horizon);
    return state_.Snapshot();
  }

  void Report() {
    nlohmann::ordered_json line = {{"day", days_}, {"operations", operations_}};
    line["resident_bytes"] = ResidentBytes();
    line["disk_bytes"] = DiskBytes(state_.options().directory);
    line["item_rows"] = tenant().catalog.Read()->size();
    line["item_tombstones"] = tenant().catalog.Read()->tombstones().size();
    line["user_rows"] = tenant().users.Read()->size();
    line["joined_sessions"] = tenant().users.Read()->joined().size();
    line["user_tombstones"] = tenant().users.Read()->tombstones().size();
    line["actions"] = TotalInterest(*tenant().histories.Read());
    line["appeal"] = std::exchange(appeals_, {}).mean;
    line["non_finite"] = CountNonFinite(state_.tenants());
    line["lost"] = log_.health().lost_decisions;
    std::cout << line << '\n' << std::flush;
  }

  const Tenant& tenant() const { return *state_.tenants().Find(kTenant); }

  State& state_;
  LocalLog log_;
  double daily_;
  Sweep rule_;
  Micros now_ = 18'000 * kDay;
  uint64_t days_ = 0;
  uint64_t operations_ = 0;
  Moments appeals_;
  Market market_;
};

absl::Status Run(const std::string& directory, double operations) {
  const State::Options options{directory, 128 << 20, std::chrono::hours(24)};
  ASSIGN_OR_RETURN(auto state, State::Open(options));
  {
    Soak soak(*state, operations);
    Training training(state->tenants(), 1, [] {});
    for (int quarter = 0; quarter < kQuarters; ++quarter) {
      RETURN_IF_ERROR(soak.RunQuarter(training));
    }
    for (int day = 0; day < 3; ++day) RETURN_IF_ERROR(soak.RunDay());
  }
  const std::string live = DigestFacts(*state->tenants().Find(kTenant));
  state.reset();
  ASSIGN_OR_RETURN(state, State::Open(options));
  RETURN_IF_ERROR(LocalLog(*state).Replay());
  if (DigestFacts(*state->tenants().Find(kTenant)) == live) return absl::OkStatus();
  return absl::DataLossError("a restart changed the facts");
}

}  // namespace
}  // namespace longtail

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  spdlog::set_level(spdlog::level::off);
  const absl::Status status = longtail::Run(argv[1], std::stod(argv[2]));
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
