#include "core/base/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace longtail {
namespace {

// In cores, by version 2 of cgroups or else version 1. No limit is "max" in one and -1 in the
// other.
double QuotaOf(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

}  // namespace

size_t UsableCores(const std::filesystem::path& root) {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    // A parent's limit holds too. A container sees its own group at the top, whatever the path
    // says.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    cores = std::min(cores, QuotaOf(group));
    for (const auto& part : std::filesystem::path(path).relative_path()) {
      cores = std::min(cores, QuotaOf(group /= part));
    }
  }
  return static_cast<size_t>(std::ceil(cores));
}

}  // namespace longtail
