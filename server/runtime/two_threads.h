#pragma once

#include <functional>
#include <thread>

namespace longtail {

// A RunBoth. The second thread has the caller's priority.
inline void RunOnTwoThreads(const std::function<void()>& first,
                            const std::function<void()>& second) {
  const std::jthread beside(second);
  first();
}

}  // namespace longtail
