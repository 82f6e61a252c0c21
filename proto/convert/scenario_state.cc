#include "proto/convert/scenario_state.h"

#include <ranges>

namespace longtail {
namespace {

using Doubles = google::protobuf::RepeatedField<double>;

void PackTally(const RewardModel::Tally& tally, Doubles* out) {
  for (const RewardModel::Cell& cell : tally) {
    for (const double value : {cell.showings, cell.log_shares, cell.rewards}) out->Add(value);
  }
}

RewardModel::Tally UnpackTally(const Doubles& in) {
  RewardModel::Tally tally;
  for (int i = 0; i + 2 < in.size(); i += 3) tally.at(i / 3) = {in[i], in[i + 1], in[i + 2]};
  return tally;
}

void PackRewardModel(const RewardModel& model, stored::RewardModel& out) {
  out.mutable_weights()->Assign(model.curve.weights.begin(), model.curve.weights.end());
  out.mutable_positions()->Assign(model.curve.positions.begin(), model.curve.positions.end());
  PackTally(model.open, out.mutable_open());
  PackTally(model.closed, out.mutable_closed());
  PackTally(model.mature, out.mutable_mature());
  out.set_open_serial(model.open_serial);
  out.set_closed_serial(model.closed_serial);
  out.set_open_time(model.open_time);
  out.set_open_decisions(model.open_decisions);
  out.set_decisions(model.decisions);
  out.set_evidence(model.evidence);
  out.set_largest_reward(model.largest_reward);
  out.set_rewards(model.rewards);
  out.set_reward_squares(model.reward_squares);
  out.set_reward_count(model.reward_count);
  out.set_log_delays(model.log_delays);
}

RewardModel UnpackRewardModel(const stored::RewardModel& in) {
  RewardModel model{.open = UnpackTally(in.open()),
                    .closed = UnpackTally(in.closed()),
                    .mature = UnpackTally(in.mature()),
                    .open_serial = in.open_serial(),
                    .closed_serial = in.closed_serial(),
                    .open_time = in.open_time(),
                    .open_decisions = in.open_decisions(),
                    .decisions = in.decisions(),
                    .evidence = in.evidence(),
                    .largest_reward = in.largest_reward(),
                    .rewards = in.rewards(),
                    .reward_squares = in.reward_squares(),
                    .reward_count = in.reward_count(),
                    .log_delays = in.log_delays()};
  Fill(in.weights(), model.curve.weights);
  Fill(in.positions(), model.curve.positions);
  return model;
}

void PackEvidence(const Arm::Evidence& evidence, stored::Evidence& out) {
  out.mutable_s()->Assign(evidence.s.begin(), evidence.s.end());
  out.mutable_b()->Assign(evidence.b.begin(), evidence.b.end());
}

Arm::Evidence UnpackEvidence(const stored::Evidence& in) {
  return {{in.s().begin(), in.s().end()}, {in.b().begin(), in.b().end()}};
}

void PackArms(const Arms::State& state, stored::ArmsState& out) {
  out.set_prior_constant(state.prior.constant);
  out.set_prior_others(state.prior.others);
  out.set_epoch(state.epoch);
  out.set_showings(state.showings);
  out.set_unspent(state.unspent);
  out.set_cursor(state.cursor);
  out.mutable_determined()->Assign(state.determined.begin(), state.determined.end());
  out.mutable_squares()->Assign(state.squares.begin(), state.squares.end());
}

Arms::State UnpackArms(const stored::ArmsState& in) {
  Arms::State state{.prior = {in.prior_constant(), in.prior_others()},
                    .epoch = in.epoch(),
                    .showings = in.showings(),
                    .unspent = in.unspent(),
                    .cursor = in.cursor()};
  Fill(in.determined(), state.determined);
  Fill(in.squares(), state.squares);
  return state;
}

void PackBudget(const Budget& budget, stored::Budget& out) {
  out.set_log_price(budget.log_price);
  out.set_mean_greedy(budget.mean_greedy);
  out.set_mean_loss(budget.mean_loss);
  out.set_lists(budget.lists);
}

Budget UnpackBudget(const stored::Budget& in) {
  return {in.log_price(), in.mean_greedy(), in.mean_loss(), in.lists()};
}

void PackCohort(const Cohort& cohort, stored::Cohort& out) {
  for (const auto& [lists, impressions, clicks, goals, revenue] : cohort.clusters) {
    for (const double value : {lists, impressions, clicks, goals, revenue}) out.add_clusters(value);
  }
  for (const ItemIndex item : cohort.exposure.showings()) out.add_showings(Raw(item));
  PackBudget(cohort.budget, *out.mutable_budget());
}

Cohort UnpackCohort(const stored::Cohort& in) {
  Cohort cohort{.budget = UnpackBudget(in.budget())};
  const Doubles& sums = in.clusters();
  for (int i = 0; i + 4 < sums.size(); i += 5) {
    cohort.clusters.at(i / 5) = {sums[i], sums[i + 1], sums[i + 2], sums[i + 3], sums[i + 4]};
  }
  for (const uint32_t item : in.showings()) cohort.exposure.Show(ItemIndex{item});
  return cohort;
}

void PackSightings(const FeatureSpace::Sightings& sightings, stored::Sightings& out) {
  for (const auto& [hash, count] : sightings.counts) {
    out.add_hashes(hash);
    out.add_times(count.times);
    out.add_visitors(count.visitors);
    out.add_last_visitors(count.last_visitor);
  }
  out.set_contexts(sightings.contexts);
}

FeatureSpace::Sightings UnpackSightings(const stored::Sightings& in) {
  FeatureSpace::Sightings sightings{.contexts = in.contexts()};
  for (const auto [hash, times, visitors, last_visitor] :
       std::views::zip(in.hashes(), in.times(), in.visitors(), in.last_visitors())) {
    sightings.counts[hash] = {times, visitors, last_visitor};
  }
  return sightings;
}

void PackBandit(const Bandit& bandit, stored::ScenarioStart& out) {
  for (const FeatureSpace::Feature& feature : bandit.features.features()) {
    stored::Feature& packed = *out.add_features();
    packed.set_hash(feature.hash);
    packed.set_seen(feature.scale.seen);
    packed.mutable_sample()->Assign(feature.scale.sample.begin(), feature.scale.sample.end());
    packed.set_center(feature.scale.center);
    packed.set_spread(feature.scale.spread);
  }
  PackRewardModel(bandit.shared, *out.mutable_shared());
  PackEvidence(bandit.common.evidence(), *out.mutable_common());
  PackArms(bandit.arms.state(), *out.mutable_arms());
  PackArms(bandit.trait_arms.state(), *out.mutable_trait_arms());
  PackSightings(bandit.features.sightings(), *out.mutable_sightings());
  out.set_personal_weight(bandit.personal.estimate);
  out.set_personal_information(bandit.personal.information);
  out.set_has_penalties(bandit.has_penalties);
  out.set_unanswered(bandit.unanswered);
  out.set_squared_errors(bandit.squared_errors);
  out.set_expectation(bandit.expectation);
  out.set_forgotten_serial(bandit.forgotten_serial);
}

void RestoreBandit(const stored::ScenarioStart& in, Bandit& bandit) {
  for (const stored::Feature& feature : in.features()) {
    bandit.features.Restore({feature.hash(),
                             {feature.seen(),
                              {feature.sample().begin(), feature.sample().end()},
                              feature.center(),
                              feature.spread()}});
  }
  bandit.shared = UnpackRewardModel(in.shared());
  bandit.common = Arm(Bandit::kCommonPrior, UnpackEvidence(in.common()));
  bandit.arms.Restore(UnpackArms(in.arms()));
  bandit.trait_arms.Restore(UnpackArms(in.trait_arms()));
  bandit.features.sightings() = UnpackSightings(in.sightings());
  if (in.has_personal_weight()) bandit.personal = {in.personal_weight(), in.personal_information()};
  bandit.has_penalties = in.has_penalties();
  bandit.unanswered = in.unanswered();
  bandit.squared_errors = in.squared_errors();
  bandit.expectation = in.expectation();
  bandit.forgotten_serial = in.forgotten_serial();
}

}  // namespace

void Pack(const Scenario& scenario, stored::ScenarioStart& out) {
  Pack(scenario.settings, *out.mutable_settings());
  out.set_decisions(scenario.decisions);
  out.set_impressions(scenario.impressions);
  out.set_rewarded_impressions(scenario.rewarded_impressions);
  out.set_reward(scenario.reward);
  PackBudget(scenario.budget, *out.mutable_budget());
  out.set_born(scenario.born);
  out.set_experiment_start(scenario.experiment_start);
  for (const Cohort& cohort : scenario.cohorts) PackCohort(cohort, *out.add_cohorts());
  out.mutable_visitor_requests()->Assign(scenario.fair_share.requests.begin(),
                                         scenario.fair_share.requests.end());
  PackBandit(scenario.bandit, out);
}

void Pack(const Arms::Entry& entry, stored::ArmEntry& out) {
  out.set_item(Raw(entry.item));
  out.set_epoch(entry.epoch);
  PackEvidence(entry.arm.evidence(), *out.mutable_evidence());
}

void Restore(const stored::ScenarioStart& in, Scenario& scenario) {
  scenario.settings = Unpack(in.settings());
  scenario.decisions = in.decisions();
  scenario.impressions = in.impressions();
  scenario.rewarded_impressions = in.rewarded_impressions();
  scenario.reward = in.reward();
  scenario.budget = UnpackBudget(in.budget());
  scenario.born = in.born();
  scenario.experiment_start = in.experiment_start();
  for (const stored::Cohort& cohort : in.cohorts()) {
    scenario.cohorts.push_back(UnpackCohort(cohort));
  }
  Fill(in.visitor_requests(), scenario.fair_share.requests);
  scenario.fair_share.Recount();
  RestoreBandit(in, scenario.bandit);
}

void Restore(const stored::ArmEntry& in, Scenario& scenario) {
  Arms& arms = in.of_trait() ? scenario.bandit.trait_arms : scenario.bandit.arms;
  arms.Restore(ItemIndex{in.item()}, in.epoch(), UnpackEvidence(in.evidence()));
}

void Pack(std::span<const Fatigue::Entry> entries, stored::TiredVisitor& out) {
  for (const auto& [item, ignored, shown] : entries) {
    out.add_items(Raw(item));
    out.add_ignored(ignored);
    out.add_shown(shown);
  }
}

void Restore(const stored::TiredVisitor& in, Scenario& scenario) {
  std::vector<Fatigue::Entry>& entries =
      scenario.fatigue.generations.at(in.generation())[in.visitor()];
  for (int i = 0; i < in.items_size(); ++i) {
    entries.push_back({ItemIndex{in.items(i)}, in.ignored(i), in.shown(i)});
  }
}

}  // namespace longtail
