// Preloaded into the server, it fails writes and syncs under FAULTY_DIR as the file FAULTY_DIR.plan
// says, and notes in FAULTY_DIR.synced how much of each file has been synced. See disk.py.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <tuple>

namespace {

struct Plan {
  std::atomic<int64_t> operations;
  std::atomic<int64_t> first_failing;
  std::atomic<int64_t> last_failing;
  std::atomic<int64_t> error;
};

const std::string& Directory() {
  static const auto* const kDirectory = new std::string(std::getenv("FAULTY_DIR"));
  return *kDirectory;
}

template <typename Function>
Function* Real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool IsWatched(int file) {
  std::array<char, 4096> path{};
  std::ignore =
      readlink(("/proc/self/fd/" + std::to_string(file)).c_str(), path.data(), path.size() - 1);
  // RocksDB's own messages are no data.
  return std::string_view(path.data()).starts_with(Directory() + "/") &&
         !std::string_view(path.data()).ends_with("/LOG");
}

bool Fails() {
  static auto* const kPlan =
      static_cast<Plan*>(mmap(nullptr, sizeof(Plan), PROT_READ | PROT_WRITE, MAP_SHARED,
                              open((Directory() + ".plan").c_str(), O_RDWR), 0));
  const int64_t number = ++kPlan->operations;
  if (number < kPlan->first_failing || number > kPlan->last_failing) return false;
  errno = static_cast<int>(kPlan->error);
  return true;
}

int Sync(int file) {
  static const int kNotes =
      open((Directory() + ".synced").c_str(), O_WRONLY | O_APPEND | O_CREAT, 0600);
  if (!IsWatched(file)) return 0;
  if (Fails()) return -1;
  struct stat status{};
  fstat(file, &status);
  const std::array<int64_t, 2> note = {static_cast<int64_t>(status.st_ino), status.st_size};
  return write(kNotes, note.data(), sizeof note) < 0 ? -1 : 0;
}

}  // namespace

extern "C" {

ssize_t write(int file, const void* bytes, size_t count) {
  static auto* const kReal = Real<decltype(write)>("write");
  if (file <= STDERR_FILENO || !IsWatched(file) || !Fails()) return kReal(file, bytes, count);
  const int error = errno;
  kReal(file, bytes, count / 2);  // A write that fails may leave a part of itself.
  errno = error;
  return -1;
}

// As on NFS.
int renameat2(int from_directory, const char* from, int to_directory, const char* to,
              unsigned flags) noexcept {
  if (flags == 0) return renameat(from_directory, from, to_directory, to);
  errno = EINVAL;
  return -1;
}

int fsync(int file) { return Sync(file); }
int fdatasync(int file) { return Sync(file); }
}
