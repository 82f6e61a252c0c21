#include "core/base/cores.h"

#include <fstream>
#include <map>

#include "core/base/unique.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

size_t CoresWith(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = testing::TempDir() + UniqueId();
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const size_t cores = UsableCores(root);
  std::filesystem::remove_all(root);
  return cores;
}

TEST(UsableCores, FollowAContainersLimitInEitherVersionOfCgroups) {
  EXPECT_EQ(
      CoresWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "50000 100000\n"}}), 1);
  EXPECT_EQ(CoresWith({{"proc/self/cgroup", "0::/pod/app\n"},
                       {"sys/fs/cgroup/pod/cpu.max", "100000 100000\n"},
                       {"sys/fs/cgroup/pod/app/cpu.max", "max 100000\n"}}),
            1);
  EXPECT_EQ(CoresWith({{"proc/self/cgroup", "5:memory:/docker/1\n4:cpu,cpuacct:/docker/1\n"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "20000\n"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
            1);
}

TEST(UsableCores, AreAllOfThemWithNoLimitOrALargerOne) {
  for (const char* limit : {"max 100000\n", "900000000 100000\n"}) {
    EXPECT_EQ(CoresWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", limit}}),
              CoresWith({}));
  }
}

}  // namespace
}  // namespace longtail
