#include "core/engine/crowds.h"

#include <algorithm>

#include "core/history/crowd.h"

namespace longtail {

std::vector<UserIndex> FindCrowds(const Tenant& tenant) {
  constexpr uint32_t kUsersPerLock = 16'384;
  std::vector suspects(std::from_range, tenant.users.Read()->marked_crowds());
  const size_t users = tenant.histories.Read()->users();
  for (uint32_t first = 0; first < users; first += kUsersPerLock) {
    const auto histories = tenant.histories.Read();
    for (uint32_t user = first; user < std::min<size_t>(users, first + kUsersPerLock); ++user) {
      if (histories->Of(UserIndex{user}).size() >= CrowdTest::kFewestActions) {
        suspects.push_back(UserIndex{user});
      }
    }
  }
  std::ranges::sort(suspects);
  suspects.erase(std::ranges::unique(suspects).begin(), suspects.end());
  std::erase_if(suspects, [&](UserIndex user) {
    const CrowdTest test(*tenant.users.Read(), user);
    return !test.IsCrowd(*tenant.histories.Read());
  });
  return suspects;
}

}  // namespace longtail
