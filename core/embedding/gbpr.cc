#include "core/embedding/gbpr.h"

#include <algorithm>
#include <cmath>

#include "core/base/kernels.h"

namespace longtail {

void DescendGroup(std::span<const UserIndex> group, ItemIndex i, ItemIndex j, float rho,
                  const StepRule& rule, Factors& factors) {
  const auto share = [&](size_t member) {
    return (rho / static_cast<float>(group.size())) + (member == 0 ? 1 - rho : 0);
  };
  const std::span<float> liked = factors.items[Raw(i)];
  const std::span<float> other = factors.items[Raw(j)];
  const std::span<float> user = factors.users[Raw(group[0])];
  thread_local std::vector<float> mixed;
  thread_local std::vector<float> before;
  mixed.assign(user.size(), 0);
  before.assign(user.begin(), user.end());
  for (size_t m = 0; m < group.size(); ++m) {
    AddScaled(share(m), factors.users[Raw(group[m])], mixed);
  }
  const float z = Dot(mixed, liked) + factors.biases[Raw(i)] - factors.Score(group[0], j);
  const float pull = rule.learning_rate / (1 + std::exp(std::min(z, 30.0F)));
  const float shrink = rule.learning_rate * rule.l2;
  const auto move = [&](std::span<float> vector, float scale, std::span<const float> direction) {
    AddScaled(-shrink, vector, vector);
    AddScaled(scale, direction, vector);
  };
  for (size_t m = 0; m < group.size(); ++m) {
    move(factors.users[Raw(group[m])], pull * share(m), liked);
  }
  AddScaled(-pull, other, user);
  move(liked, pull, mixed);
  move(other, -pull, before);
  factors.biases[Raw(i)] += pull - (shrink * factors.biases[Raw(i)]);
  factors.biases[Raw(j)] -= pull + (shrink * factors.biases[Raw(j)]);
}

void TrainGbpr(const Preferences& preferences, const GbprOptions& options, const StepRule& rule,
               size_t epochs, Random& random, Factors& factors) {
  const Rows<UserIndex> fans = preferences.liked.Transpose<UserIndex>(
      factors.items.rows(), [](ItemIndex item) { return Raw(item); },
      [](size_t user, ItemIndex /*item*/) { return static_cast<UserIndex>(user); });
  std::vector<std::pair<UserIndex, ItemIndex>> pairs;
  for (uint32_t user = 0; user < preferences.liked.size(); ++user) {
    for (const ItemIndex item : preferences.liked[user]) pairs.emplace_back(UserIndex{user}, item);
  }
  std::vector<UserIndex> group;
  for (size_t epoch = 0; epoch < epochs; ++epoch) {
    random.Shuffle(pairs);
    for (const auto& [user, item] : pairs) {
      const auto other =
          DrawUntouched(preferences.touched[Raw(user)], factors.items.rows(), random);
      if (!other) continue;
      const auto peers = fans[Raw(item)];
      group.assign(1, user);
      while (group.size() < std::min(options.group, peers.size())) {
        const UserIndex peer = peers[random.Below(peers.size())];
        if (!std::ranges::contains(group, peer)) group.push_back(peer);
      }
      DescendGroup(group, item, *other, options.rho, rule, factors);
    }
  }
}

}  // namespace longtail
