#include "client/cli/load.h"

#include <grpcpp/grpcpp.h>
#include <sys/prctl.h>

#include <cmath>
#include <thread>

#include "client/cli/output.h"
#include "core/base/guarded.h"
#include "core/base/random.h"
#include "core/base/status.h"
#include "core/base/unique.h"
#include "longtail/v1/recommender.grpc.pb.h"

namespace longtail {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr double kBucketRatio = 1.01;
constexpr size_t kRemembered = 1024;  // Lists.
constexpr size_t kMostInFlight = 100'000;

class Load {
 public:
  Load(const std::shared_ptr<grpc::Channel>& channel, const ClientOptions& options,
       const BenchFlags& flags, const v1::RecommendRequest& request,
       const std::vector<std::string>& users)
      : stub_(channel), options_(options), flags_(flags), request_(request), users_(users) {}

  absl::StatusOr<LoadResult> Run() {
    // Some lists first, which connect, and give the clicks something to be on.
    for (size_t i = 0; i < (*flags_.feedback > 0 ? kRemembered : 1); ++i) {
      Send(Clock::now(), false);
      Receive(false);
      if (!result_.failures.empty()) return absl::UnavailableError(result_.first_failure);
    }
    result_ = {};
    start_ = Clock::now();
    end_ = start_ + std::chrono::duration_cast<Clock::duration>(Seconds(flags_.seconds));
    if (flags_.rate == 0) {
      for (size_t i = 0; i < flags_.callers; ++i) Send(start_, true);
      while (in_flight_ > 0) Receive(Clock::now() < end_);
    } else {
      // gRPC's queue keeps time only to the millisecond, so another thread keeps the schedule.
      const std::jthread scheduler([&] { Schedule(); });
      while (Receive(false)) {
      }
    }
    if (unsent_ > 0) result_.failures["NOT_SENT"] = unsent_;
    result_.seconds = Seconds(std::max(end_, Clock::now()) - start_).count();
    return result_;
  }

 private:
  struct Call {
    Clock::time_point due;
    const std::string* user = nullptr;  // Null for a Feedback.
    grpc::ClientContext context;
    grpc::Status status;
    v1::RecommendResponse list;
    v1::FeedbackResponse receipt;
  };

  struct Shown {
    const std::string* user = nullptr;
    v1::RecommendResponse list;
  };

  void Schedule() {
    prctl(PR_SET_TIMERSLACK, 1000);
    for (Clock::time_point due = start_;;) {
      due +=
          std::chrono::duration_cast<Clock::duration>(Seconds(random_.Exponential() / flags_.rate));
      if (due >= end_) break;
      std::this_thread::sleep_until(due);
      in_flight_ < kMostInFlight ? Send(due, true) : void(++unsent_);
    }
    queue_.Shutdown();
  }

  void Send(Clock::time_point due, bool mixed) {
    ++in_flight_;
    auto* call = new Call{due};  // The queue owns it until Receive.
    Present(options_.credentials, call->context);
    call->context.set_deadline(std::chrono::system_clock::now() + options_.timeout);
    if (mixed && random_.Chance(*flags_.feedback) && !shown_.Read()->empty()) {
      return stub_.AsyncFeedback(&call->context, Clicks(), &queue_)
          ->Finish(&call->receipt, &call->status, call);
    }
    call->user = &users_[random_.Below(users_.size())];
    request_.set_user_id(*call->user);
    stub_.AsyncRecommend(&call->context, request_, &queue_)
        ->Finish(&call->list, &call->status, call);
  }

  // The first is on a recent list. The rest of a batch are any users' views of such items.
  v1::FeedbackRequest Clicks() {
    v1::FeedbackRequest request;
    request.set_tenant(request_.tenant());
    const auto shown = shown_.Read();
    for (size_t i = 0; i < flags_.batch; ++i) {
      const auto& [user, list] = (*shown)[random_.Below(shown->size())];
      v1::Event& event = *request.add_events();
      event.set_event_id(UniqueId());
      event.set_item_id(list.items(static_cast<int>(random_.Below(list.items_size()))).item_id());
      event.set_user_id(i == 0 ? *user : users_[random_.Below(users_.size())]);
      event.set_behavior(i == 0 ? "click" : "view");
      if (i == 0) event.set_recommendation_id(list.recommendation_id());
    }
    return request;
  }

  // Takes one answer, and perhaps makes another call. False once the queue has ended.
  bool Receive(bool replace) {
    void* tag = nullptr;
    if (bool ok = false; !queue_.Next(&tag, &ok)) return false;
    const std::unique_ptr<Call> call(static_cast<Call*>(tag));
    const Clock::time_point now = Clock::now();
    --in_flight_;
    if (call->status.ok()) {
      (call->user != nullptr ? result_.recommend : result_.feedback)
          .Add(Seconds(now - call->due).count());
    } else {
      if (result_.failures.empty()) result_.first_failure = call->status.error_message();
      ++result_.failures[absl::StatusCodeToString(
          static_cast<absl::StatusCode>(call->status.error_code()))];
    }
    if (*flags_.feedback > 0 && call->list.items_size() > 0) {
      const auto shown = shown_.Write();
      const bool full = shown->size() == kRemembered;
      Shown& place =
          full ? (*shown)[result_.recommend.count() % kRemembered] : shown->emplace_back();
      place = {call->user, std::move(call->list)};
    }
    progress_.Update(Seconds(now - start_).count() / flags_.seconds);
    if (replace) Send(now, true);
    return true;
  }

  v1::Recommender::Stub stub_;
  grpc::CompletionQueue queue_;
  const ClientOptions& options_;
  const BenchFlags& flags_;
  v1::RecommendRequest request_;  // This and the next two belong to the thread that sends.
  Random random_{FreshBits()};
  uint64_t unsent_ = 0;
  const std::vector<std::string>& users_;
  Guarded<std::vector<Shown>> shown_;
  std::atomic<size_t> in_flight_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point end_;
  Progress progress_{"calling"};
  LoadResult result_;
};

}  // namespace

void Latencies::Add(double seconds) {
  const double bucket = std::log(std::max(1.0, seconds * 1e6)) / std::log(kBucketRatio);
  ++buckets_[std::min(static_cast<size_t>(bucket), buckets_.size() - 1)];
  ++count_;
}

double Latencies::QuantileMs(double share) const {
  if (count_ == 0) return 0;
  const double wanted = share * static_cast<double>(count_);
  size_t bucket = 0;
  for (uint64_t seen = buckets_[0]; static_cast<double>(seen) < wanted;) seen += buckets_[++bucket];
  return std::pow(kBucketRatio, static_cast<double>(bucket + 1)) / 1000;
}

absl::StatusOr<LoadResult> RunLoad(const ClientOptions& options, const BenchFlags& flags,
                                   const v1::RecommendRequest& request,
                                   const std::vector<std::string>& users) {
  ASSIGN_OR_RETURN(const auto channel, Dial(options.server, options.credentials));
  return Load(channel, options, flags, request, users).Run();
}

}  // namespace longtail
