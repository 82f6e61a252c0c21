#pragma once

#include <memory>

#include "server/runtime/journal.h"
#include "server/runtime/state.h"
#include "server/runtime/training.h"

namespace longtail {

// All that the calls need: the state, the thread that changes it, and those that learn from it.
struct Node {
  Node(std::unique_ptr<State> opened, size_t training_threads)
      : state(std::move(opened)),
        journal(*state),
        training(state->tenants(), training_threads, [this] { journal.AskForSnapshot(); }) {}

  const Tenants& tenants() const { return state->tenants(); }

  const std::unique_ptr<State> state;
  Journal journal;
  Training training;
};

}  // namespace longtail
