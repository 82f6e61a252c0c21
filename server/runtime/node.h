#pragma once

#include <atomic>
#include <memory>

#include "server/runtime/call_times.h"
#include "server/runtime/journal.h"
#include "server/runtime/training.h"

namespace longtail {

// What has become of the messages of a click log.
struct ClickCounts {
  std::atomic<uint64_t> accepted = 0;
  std::atomic<uint64_t> duplicate = 0;
  std::atomic<uint64_t> rejected = 0;
};

// All that the calls need: the state, the thread that changes it, and those that learn from it.
struct Node {
  Node(std::unique_ptr<State> own_state, std::unique_ptr<Log> own_log, size_t training_threads)
      : state(std::move(own_state)),
        log(std::move(own_log)),
        journal(*state, *log),
        training(state->tenants(), training_threads, [this] { journal.AskForSnapshot(nullptr); }) {}

  const Tenants& tenants() const { return state->tenants(); }

  const std::unique_ptr<State> state;
  const std::unique_ptr<Log> log;
  CallTimes calls;
  ClickCounts clicks;
  Journal journal;
  Training training;
};

}  // namespace longtail
