#include "server/cluster/watch.h"

#include <spdlog/spdlog.h>

namespace longtail {
namespace {

constexpr auto kSilence = std::chrono::seconds(3);

}  // namespace

Watch::Watch(std::unique_ptr<Cluster> cluster, const LogPosition& position)
    : cluster_(std::move(cluster)) {
  Follow(position);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Watch::Doubt(const absl::Status& why) {
  const auto shared = shared_.Write();
  ++shared->doubts;
  if (!shared->verdict.status.ok()) return;
  shared->verdict.status = why;
  spdlog::warn("writes are refused: {}", std::string(why.message()));
}

// The clock decides too, because one round of requests can take several of their timeouts.
Watch::Verdict Watch::verdict() const {
  const auto shared = shared_.Read();
  if (!shared->verdict.status.ok() || Clock::now() - shared->judged < kSilence) {
    return shared->verdict;
  }
  return {absl::UnavailableError("Kafka does not answer")};
}

void Watch::Run(const std::stop_token& stop) {
  for (Clock::time_point next_announcement; !stop.stop_requested();
       std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    const Shared before = *shared_.Read();
    const Verdict verdict = Judge(before);
    if (verdict.status.ok() && !before.address.empty() && Clock::now() > next_announcement &&
        cluster_->Announce(before.address).ok()) {
      next_announcement = Clock::now() + std::chrono::seconds(5);
    }
    const auto shared = shared_.Write();
    if (shared->doubts != before.doubts) continue;
    if (verdict.status.ok() && !before.verdict.status.ok()) {
      spdlog::info("writes are accepted again");
    }
    if (!verdict.status.ok() && verdict.status != before.verdict.status) {
      spdlog::error("writes are refused: {}", std::string(verdict.status.message()));
    }
    shared->verdict = verdict;
    shared->judged = Clock::now();
  }
}

Watch::Verdict Watch::Judge(const Shared& before) {
  const auto failure = [&](const auto&... parts) {
    return absl::UnavailableError(absl::StrCat("the topic ", cluster_->topic(), parts...));
  };
  const absl::StatusOr<kafka::Span> span = cluster_->Span();
  absl::StatusOr<Fit> fit = Fit::kContinues;
  if (!span.ok()) {
    fit = span.status();
  } else if (!before.verdict.status.ok() || Clock::now() - before.judged > kSilence ||
             before.position.topic_offset > span->end) {
    fit = cluster_->FitOf(before.position);
  }
  if (!fit.ok()) {
    return {failure(" cannot be reached (", fit.status().message(), ")"), before.verdict.fit};
  }
  if (*fit == Fit::kExpired) {
    return {failure(" has expired messages that this replica had not read"), *fit};
  }
  if (*fit == Fit::kForeign) {
    return {failure(" was recreated or has lost its end. Start one replica with --new-log and a "
                    "new --kafka-topic, and then the others with that topic"),
            *fit};
  }
  return {.end = span->end};
}

}  // namespace longtail
