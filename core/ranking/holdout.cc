#include "core/ranking/holdout.h"

#include <algorithm>

namespace longtail {
namespace {

constexpr size_t kMostQuestions = 16'000;
constexpr size_t kMostCuts = 4;
constexpr double kShareBetweenCuts = 0.18;

std::span<const Action> Prefix(std::span<const Action> history, Micros cut) {
  return {history.begin(), std::ranges::partition_point(
                               history, [&](const Action& action) { return action.time < cut; })};
}

// Adds a question if the user has both a history before `cut` and answers after it.
void Ask(UserIndex user, std::span<const Action> history, Micros cut, Micros now, Behavior goal,
         std::vector<Question>& questions) {
  const auto past = Prefix(history, cut);
  std::vector<ItemIndex> answers;
  for (const Action& action : history.subspan(past.size())) {
    if (Reaches(action.behavior, goal)) answers.push_back(action.item);
  }
  if (past.empty() || answers.empty()) return;
  std::ranges::sort(answers);
  answers.erase(std::ranges::unique(answers).begin(), answers.end());
  questions.push_back({user, {past.begin(), past.end()}, now, std::move(answers)});
}

// The chance with which to ask each user, so that about `most` of those who can answer are asked.
double ChanceToAsk(const Histories& log, Behavior goal, Micros from, size_t most) {
  size_t able = 1;
  for (uint32_t user = 0; user < log.users(); ++user) {
    able += std::ranges::any_of(log.Of(UserIndex{user}),
                                [&](const Action& action) {
                                  return action.time >= from && Reaches(action.behavior, goal);
                                })
                ? 1
                : 0;
  }
  return static_cast<double>(most) / static_cast<double>(able);
}

// The log up to, but not including, `cut`.
Histories Before(const Histories& log, Micros cut) {
  Histories before;
  for (uint32_t user = 0; user < log.users(); ++user) {
    const auto past = Prefix(log.Of(UserIndex{user}), cut);
    before.Restore(UserIndex{user}, {past.begin(), past.end()});
  }
  for (const Action& action : log.anonymous()) {
    if (action.time < cut) before.AddAnonymous(action);
  }
  return before;
}

// The time before which `share` of the log's events with a user happened.
Micros TimeQuantile(const Histories& log, double share) {
  std::vector<Micros> times;
  for (uint32_t user = 0; user < log.users(); ++user) {
    for (const Action& action : log.Of(UserIndex{user})) times.push_back(action.time);
  }
  if (times.empty()) return 0;
  const auto nth =
      times.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(times.size() - 1));
  std::ranges::nth_element(times, nth);
  return *nth;
}

// Asks each user twice: as of the cut, when most have been away for a while, and just after a later
// action of their own, which is when live requests come.
Holdout CutAt(const Histories& log, Micros cut, Behavior goal, size_t most, Random& random) {
  Holdout holdout{.visible = Before(log, cut)};
  const double chance = ChanceToAsk(log, goal, cut, most / 2);
  for (uint32_t index = 0; index < log.users(); ++index) {
    const UserIndex user{index};
    const auto history = log.Of(user);
    const auto later = history.subspan(Prefix(history, cut).size());
    if (later.empty() || !random.Chance(chance)) continue;
    Ask(user, history, cut, holdout.visible.timeline().latest(), goal, holdout.questions);
    const Micros active = later[random.Below(later.size())].time;
    Ask(user, history, active + 1, active, goal, holdout.questions);
  }
  return holdout;
}

Holdout LeaveOneOut(const Histories& log, Behavior goal, Random& random) {
  // Some users are cut down to a few actions, so that the blend also meets newcomers.
  constexpr double kNewcomers = 0.04;
  Holdout holdout;
  const double chance = ChanceToAsk(log, goal, 0, kMostQuestions);
  std::vector<size_t> goals;
  for (uint32_t index = 0; index < log.users(); ++index) {
    const UserIndex user{index};
    std::vector<Action> history(log.Of(user).begin(), log.Of(user).end());
    goals.clear();
    for (size_t i = 0; i < history.size(); ++i) {
      if (Reaches(history[i].behavior, goal)) goals.push_back(i);
    }
    if (!goals.empty() && history.size() > 1 && random.Chance(chance)) {
      const auto hidden =
          history.begin() + static_cast<ptrdiff_t>(goals[random.Below(goals.size())]);
      const ItemIndex answer = hidden->item;
      history.erase(hidden);
      if (random.Chance(kNewcomers)) {
        history.resize(std::min<size_t>(history.size(), 1 + random.Below(4)));
      }
      holdout.questions.push_back({user, history, log.timeline().latest(), {answer}});
    }
    holdout.visible.Restore(user, std::move(history));
  }
  for (const Action& action : log.anonymous()) holdout.visible.AddAnonymous(action);
  return holdout;
}

}  // namespace

void ForEachHoldout(const Histories& log, Behavior goal, Random& random,
                    const std::function<void(const Holdout&)>& visit) {
  constexpr Micros kShortestTimedLog = 6 * kHour;
  if (TimeQuantile(log, 0.85) - TimeQuantile(log, 0.15) < kShortestTimedLog) {
    visit(LeaveOneOut(log, goal, random));
    return;
  }
  // Each cut costs a pass over the log, and a log with many users gets enough questions from one.
  const size_t cuts = std::clamp<size_t>(4 * kMostQuestions / (log.users() + 1), 1, kMostCuts);
  for (size_t left = cuts; left > 0; --left) {
    const Micros cut = TimeQuantile(log, 1 - (kShareBetweenCuts * static_cast<double>(left)));
    visit(CutAt(log, cut, goal, kMostQuestions / cuts, random));
  }
}

}  // namespace longtail
