"""What the bandit is told, and what it makes of that."""

import json
import random
import uuid

import pytest

from tests.harness import ago, event


def play(server, rounds, ask, pay):
    """The mean reward over the second half. `ask` gives a request, and `pay` its item's reward."""
    generator = random.Random(1)
    rewards = []
    for _ in range(rounds):
        request, situation = ask(generator)
        answer = server.call("Recommend", count=1, **request)
        rewards.append(float(pay(situation, answer.items[0].item_id)))
        if rewards[-1]:
            server.feedback({"recommendation_id": answer.recommendation_id, "reward": rewards[-1]})
    return sum(rewards[rounds // 2 :]) / (rounds // 2)


@pytest.mark.parametrize("noise", ["request ids", "addresses"])
def test_strings_that_do_not_recur_cost_the_bandit_nothing(server, noise):
    users = [{"user_id": f"u{n}", "attributes": {"mail": f"{n}@example.org"}} for n in range(500)]
    server.call("UpsertUsers", users=users)

    def ask(generator):
        region = generator.randrange(12)
        request = {"candidate_ids": list("abcd"), "context": {"region": f"r{region}"}}
        if noise == "addresses":
            return request | {"user_id": generator.choice(users)["user_id"]}, region
        request["context"] |= {name: uuid.uuid4().hex for name in ("request", "trace", "url")}
        return request, region

    assert play(server, 2000, ask, lambda region, item: item == "abcd"[region % 4]) >= 0.95


def test_one_telling_attribute_among_thirty_is_learned_for_actions_that_are_always_new(server):
    def ask(generator):
        wanted = generator.choice("abc")
        candidates = [
            {
                "item_id": kind + uuid.uuid4().hex,
                "attributes": {f"n{n}": generator.choice("xyz") for n in range(29)} | {"z": kind},
            }
            for kind in generator.sample("abc", 3)
        ]
        return {"candidates": candidates, "context": {"wants": wanted}}, wanted

    assert play(server, 1000, ask, lambda wanted, item: item[0] == wanted) >= 0.8


@pytest.mark.parametrize("best", [1, 0])
def test_the_bandit_avoids_negative_rewards(server, best):
    def ask(generator):
        region = generator.randrange(3)
        return {"candidate_ids": list("abc"), "context": {"region": f"r{region}"}}, region

    mean = play(server, 600, ask, lambda region, item: best if item == "abc"[region] else -1)
    assert mean >= best - 0.1


@pytest.mark.parametrize(("aggregation", "earned"), [("max", 0.75), ("sum", 0.5), ("first", -0.5)])
def test_partial_rewards_are_aggregated_as_the_scenario_says(server, aggregation, earned):
    server.cli("scenario", "--reward-aggregation", aggregation)
    server.recommend(candidate_ids=["a"], recommendation_id="one")
    server.feedback({"recommendation_id": "one", "behavior": "impression"})
    for reward in (-0.5, 0.75, 0.25):
        server.feedback({"recommendation_id": "one", "reward": reward})
        server.restart(kill=reward > 0.5)
    assert server.stats().scenarios[0].reward == earned
    assert server.call("ExportDecisions").decisions[0].items[0].reward == earned


def test_exports_have_the_candidates_attributes(server):
    candidates = [{"item_id": "tea", "attributes": {"kind": "drink", "price": 2}}]
    server.recommend(candidates=candidates)
    assert json.loads(server.cli("export", "decisions").stdout)["candidates"] == candidates
    assert "id=tea kind=drink price:2" in server.cli("export", "decisions", "--format", "vw").stdout


def rewards_of(server):
    return [decision.items[0].reward for decision in server.call("ExportDecisions").decisions]


@pytest.mark.parametrize(("seconds", "earned"), [(60, 0), (10, 0), (1, 1)])
def test_a_late_click_pays_no_list_that_was_served_after_it(server, seconds, earned):
    server.recommend("ann", candidate_ids=["tea"])
    served = server.call("ExportDecisions").decisions[0].time
    served.seconds -= seconds
    server.feedback(event("ann", "tea", "click", time=served.ToJsonString()))
    assert rewards_of(server) == [earned]


def test_a_late_click_pays_the_list_before_it_and_not_the_page_that_it_opened(server):
    server.recommend("ann", candidate_ids=["tea"])
    server.stats()
    click = event("ann", "tea", "click", time=ago(seconds=0))
    server.recommend("ann", candidate_ids=["tea"])
    server.feedback(click)
    assert rewards_of(server) == [1, 0]
