#include "server/cluster/start.h"

#include <spdlog/spdlog.h>

#include <thread>

#include "server/cluster/kafka_log.h"
#include "server/log/local_log.h"
#include "server/store/backup.h"

namespace longtail {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

absl::StatusOr<std::unique_ptr<State>> OpenOwn(const State::Options& options) {
  ASSIGN_OR_RETURN(auto state, State::Open(options));
  RETURN_IF_ERROR(LocalLog(*state).Replay());
  return state;
}

// Makes a state's position fit a cluster's topic.
class Joiner {
 public:
  Joiner(const StartOptions& options, Cluster& cluster, std::unique_ptr<State>& state)
      : options_(options), cluster_(cluster), state_(state) {}

  // UNAVAILABLE means that it is worth trying again.
  absl::Status Join() {
    if (!prepared_) RETURN_IF_ERROR(cluster_.Prepare());
    prepared_ = true;
    const LogPosition position = state_->position();
    ASSIGN_OR_RETURN(const kafka::Span span, cluster_.Span());
    if (position.topic_offset == 0) return position.offset == 0 ? JoinEmpty(span) : JoinAlone(span);
    ASSIGN_OR_RETURN(const Fit fit, cluster_.FitOf(position));
    if (fit == Fit::kContinues) return absl::OkStatus();
    if (position.offset == 0) {  // It has nothing to lose.
      state_->position() = {};
      return JoinEmpty(span);
    }
    if (options_.new_log) {
      ASSIGN_OR_RETURN(const bool seeded, Seed(span));
      if (seeded) return absl::OkStatus();
    }
    if (fit == Fit::kExpired) {
      return CopyOrRefuse("has expired messages that this replica has not read");
    }
    return CopyOrRefuse(
        "is not the one that this data followed: it was recreated, or is another's");
  }

 private:
  absl::Status JoinEmpty(const kafka::Span& span) {
    if (span.end == 0) return absl::OkStatus();
    if (span.begin > 0) return CopyOrRefuse("has expired its first messages");
    ASSIGN_OR_RETURN(const auto first, cluster_.First());
    if (first.first.has_seed() || first.first.lineage() != 0) {
      return CopyOrRefuse("starts from data that this replica lacks");
    }
    // A copy is only quicker than folding the whole topic.
    return CopyPeer().status();
  }

  absl::Status JoinAlone(const kafka::Span& span) {
    ASSIGN_OR_RETURN(const bool seeded, Seed(span));
    if (seeded) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat(
        "the data directory holds a single node's data, and the topic ", cluster_.topic(),
        " holds a cluster's. To join that cluster, use an empty --data-dir; to start a cluster "
        "from this data, use a new --kafka-topic"));
  }

  // Makes an empty topic start from this data. Returns whether the topic now does.
  absl::StatusOr<bool> Seed(const kafka::Span& span) {
    LogPosition& position = state_->position();
    storage::v1::Message seed;
    seed.set_lineage(position.lineage);
    seed.mutable_seed()->set_offset(position.offset);
    seed.mutable_seed()->set_time(position.time);
    if (span.begin > 0) return false;
    if (span.end == 0) RETURN_IF_ERROR(cluster_.Append(seed));
    ASSIGN_OR_RETURN(const auto first, cluster_.First());
    if (first.first.SerializeAsString() != seed.SerializeAsString()) return false;
    position.topic_offset = 1;
    position.topic_hash = first.second;
    if (position.lineage == 0) position.lineage = first.second;
    spdlog::info("the topic {} starts from this replica's data", cluster_.topic());
    RETURN_IF_ERROR(state_->Snapshot());
    return true;
  }

  absl::Status CopyOrRefuse(const char* trouble) {
    ASSIGN_OR_RETURN(const bool copied, CopyPeer());
    if (copied) return absl::OkStatus();
    const std::string cause = absl::StrCat("the topic ", cluster_.topic(), " ", trouble);
    // Replicas that were started together need a moment to find each other.
    if (!give_up_) give_up_ = SteadyClock::now() + 5s;
    if (SteadyClock::now() < *give_up_) return absl::UnavailableError(cause);
    return absl::FailedPreconditionError(absl::StrCat(
        cause,
        ", and no other replica could give a copy that fits it. Start a replica that has the "
        "data first. If none has, start the one with the latest data, or a restored backup, "
        "with --new-log and a new --kafka-topic"));
  }

  absl::StatusOr<bool> CopyPeer() {
    ASSIGN_OR_RETURN(const std::vector<std::string> peers, cluster_.Peers());
    for (const std::string& peer : peers) {
      IncomingDatabase incoming(options_.state);
      if (const absl::Status fetched = Fetch(peer, incoming); !fetched.ok()) {
        spdlog::warn("cannot copy the replica at {}: {}", peer, std::string(fetched.message()));
        continue;
      }
      state_.reset();
      RETURN_IF_ERROR(incoming.Adopt());
      ASSIGN_OR_RETURN(state_, State::Open(options_.state));
      spdlog::info("copied the replica at {}, up to offset {}", peer, state_->position().offset);
      return true;
    }
    return false;
  }

  absl::Status Fetch(const std::string& peer, IncomingDatabase& incoming) {
    ASSIGN_OR_RETURN(const LogPosition position, incoming.Receive([&](const BackupSink& sink) {
      return FetchBackup(peer, options_.peers, sink);
    }));
    const LogPosition& own = state_->position();
    // Otherwise a replica that started empty on a recreated topic could replace everyone's data.
    if (own.offset > 0 && own.lineage != position.lineage) {
      return absl::FailedPreconditionError("its data does not descend from this replica's");
    }
    ASSIGN_OR_RETURN(const Fit fit, cluster_.FitOf(position));
    if (fit == Fit::kContinues && position.topic_offset > 0) return absl::OkStatus();
    return absl::FailedPreconditionError("its data does not fit the topic either");
  }

  const StartOptions& options_;
  Cluster& cluster_;
  std::unique_ptr<State>& state_;
  bool prepared_ = false;
  std::optional<SteadyClock::time_point> give_up_;
};

absl::StatusOr<std::unique_ptr<Log>> StartAlone(const StartOptions& options, State& state) {
  if (state.position().topic_offset > 0) {
    if (!options.new_log) {
      return absl::FailedPreconditionError(
          "the data directory is a replica's. Give --kafka-brokers, or --new-log to leave the "
          "cluster for good");
    }
    state.position().topic_offset = state.position().topic_hash = 0;
    RETURN_IF_ERROR(state.Snapshot());
  }
  return std::make_unique<LocalLog>(state);
}

absl::StatusOr<std::unique_ptr<Log>> StartReplica(const StartOptions& options,
                                                  std::unique_ptr<State>& state) {
  ASSIGN_OR_RETURN(auto cluster, Cluster::Open(*options.kafka, options.topic));
  Joiner joiner(options, *cluster, state);
  absl::Status reported;
  for (absl::Status status; !(status = joiner.Join()).ok(); std::this_thread::sleep_for(500ms)) {
    if (!absl::IsUnavailable(status) || !state) return status;
    if (status != reported) spdlog::warn("waiting: {}", std::string(status.message()));
    reported = status;
  }
  ASSIGN_OR_RETURN(auto log, KafkaLog::Open(*state, std::move(cluster)));
  RETURN_IF_ERROR(log->CatchUp());
  return log;
}

}  // namespace

absl::StatusOr<Started> Start(StartOptions options) {
  const std::string place = "cannot open the data directory " + options.state.directory;
  const absl::StatusOr<bool> restored = RestoreIfAsked(options.state);
  RETURN_IF_ERROR(Within(place, restored.status()));
  options.new_log |= *restored;
  auto opened = OpenOwn(options.state);
  if (absl::IsDataLoss(opened.status())) {
    return absl::DataLossError(
        absl::StrCat(place, ": ", opened.status().message(), ". It is damaged: ",
                     options.kafka ? "start this replica with an empty one"
                                   : "`longtail restore` a backup into a new one"));
  }
  RETURN_IF_ERROR(Within(place, opened.status()));
  Started started{*std::move(opened)};
  ASSIGN_OR_RETURN(started.log, options.kafka ? StartReplica(options, started.state)
                                              : StartAlone(options, *started.state));
  return started;
}

}  // namespace longtail
