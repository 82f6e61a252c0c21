#include "proto/convert/scenario_state.h"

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
  stored::Budget& budget = *out.mutable_budget();
  budget.set_log_price(scenario.budget.log_price);
  budget.set_mean_greedy(scenario.budget.mean_greedy);
  budget.set_mean_loss(scenario.budget.mean_loss);
  budget.set_lists(scenario.budget.lists);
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
  const stored::Budget& budget = in.budget();
  scenario.budget = {budget.log_price(), budget.mean_greedy(), budget.mean_loss(), budget.lists()};
  Fill(in.visitor_requests(), scenario.fair_share.requests);
  scenario.fair_share.Recount();
  RestoreBandit(in, scenario.bandit);
}

void Restore(const stored::ArmEntry& in, Scenario& scenario) {
  scenario.bandit.arms.Restore(ItemIndex{in.item()}, in.epoch(), UnpackEvidence(in.evidence()));
}

}  // namespace longtail
