// Preloaded into a server, it moves the wall clock by WRONG_CLOCK_DAYS. libfaketime would move the
// libraries' too, but it hangs in a program that has jemalloc.

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <string>

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
  static const days kError(std::stoi(std::getenv("WRONG_CLOCK_DAYS")));
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time_point(kError + seconds(time.tv_sec) + nanoseconds(time.tv_nsec));
}
