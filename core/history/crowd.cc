#include "core/history/crowd.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "absl/container/btree_map.h"
#include "absl/strings/ascii.h"

namespace longtail {
namespace {

constexpr size_t kTimesTheMean = 10;

// What programs write where they have no id.
constexpr std::array<std::string_view, 13> kPlaceholders = {"-1",
                                                            "anon",
                                                            "anonymous",
                                                            "guest",
                                                            "n/a",
                                                            "nan",
                                                            "nil",
                                                            "none",
                                                            "null",
                                                            "undefined",
                                                            "unknown",
                                                            "(not set)",
                                                            "00000000-0000-0000-0000-000000000000"};

// How many different minutes, days and so on a history has actions in.
size_t Periods(std::span<const Action> history, Micros length) {
  const auto same = [&](const Action& a, const Action& b) {
    return a.time / length == b.time / length;
  };
  return std::ranges::distance(history | std::views::chunk_by(same));
}

// A wholesaler's purchases come many to an order, over many days. The four largest in UCI's Online
// Retail have over 20 to an order, and a crowd has what one guest has.
bool BuysInBulk(std::span<const Action> history) {
  return Periods(history, kDay) >= 3 && history.size() >= 8 * Periods(history, kMinute);
}

// The Bhattacharyya coefficient of what this id and everyone else have touched: 1 if their tastes
// are the same, and at most the square root of the share of others' interest that it covers.
double LikenessToOthers(std::span<const Action> history, const Histories& histories) {
  struct Own {
    double actions = 0;
    uint32_t behaviors = 0;  // A bit for each.
  };
  absl::btree_map<ItemIndex, Own> items;
  double actions = 0;
  for (const Action& action : history) {
    if (!IsPositive(action.behavior)) continue;
    Own& own = items[action.item];
    ++own.actions;
    ++actions;
    own.behaviors |= 1U << Raw(action.behavior);
  }
  double sum = 0;
  auto others = static_cast<double>(TotalInterest(histories));
  for (const auto& [item, own] : items) {
    others -= std::popcount(own.behaviors);
    sum +=
        std::sqrt(own.actions * (Interest(histories.Tally(item)) - std::popcount(own.behaviors)));
  }
  return sum / std::sqrt(std::max(1.0, actions * others));
}

}  // namespace

CrowdTest::CrowdTest(const Users& users, UserIndex user)
    : user_(user),
      marked_(users.IsMarkedCrowd(user)),
      sessions_(users.Aliases(user)),
      others_(std::max<size_t>(users.named(), 1) - 1),
      others_sessions_(users.joined().size() - sessions_) {
  const Visitor visitor = Visitor::OfKey(users.Key(user));
  // A session can be a placeholder too.
  const std::string id = absl::AsciiStrToLower(visitor.user_id + visitor.session_id);
  if (std::ranges::contains(kPlaceholders, id)) name_ = Name::kPlaceholder;
  if (id == "0") name_ = Name::kZero;  // Which is as often the first real user.
}

bool CrowdTest::IsCrowd(const Histories& histories) const {
  constexpr size_t kManyActions = 500;
  constexpr size_t kFewestOthers = 20;
  constexpr double kAlike = 0.75;
  const std::span<const Action> history = histories.Of(user_);
  const size_t own = history.size();
  if (marked_ || own < kFewestActions) return marked_;
  if (name_ == Name::kPlaceholder) return true;
  if (own * others_ < kTimesTheMean * (histories.actions() - own)) return false;
  // A twentieth of the log, or as much as a history holds.
  const bool large = 20 * own >= histories.actions() || 4 * own >= 3 * Histories::kUserCap;
  if (!large || own < kManyActions) return false;
  return name_ == Name::kZero || (others_ >= kFewestOthers && !BuysInBulk(history) &&
                                  LikenessToOthers(history, histories) >= kAlike);
}

bool CrowdTest::HasCrowdsSessions(const Histories& histories) const {
  constexpr size_t kSeveral = 20;
  constexpr size_t kMany = 200;
  constexpr size_t kMostADay = 25;
  if (sessions_ < kSeveral) return false;
  if (name_ == Name::kPlaceholder) return true;
  // Some apps start a session for each page, and then all of their users have many.
  if (sessions_ < kMany || others_ == 0 || sessions_ * others_ < kTimesTheMean * others_sessions_) {
    return false;
  }
  const std::span<const Action> history = histories.Of(user_);
  return (!history.empty() && sessions_ >= kMostADay * Periods(history, kDay)) ||
         IsCrowd(histories);
}

}  // namespace longtail
