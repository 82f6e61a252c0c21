import random

import grpc
import pytest

from tests.harness import event

ITEMS = {
    "tea": {"price": 2, "brand": "leaf", "tags": ["hot", "green"], "sale": True},
    "pot": {"price": 30, "brand": "clay", "tags": ["hot"], "size": 42},
    "cup": {"price": 10, "brand": "clay"},
    "bag": {},
}


def equals(attribute, value):
    return {"equals": {"attribute": attribute, "value": value}}


@pytest.fixture
def stocked(server):
    server.call("UpsertItems", items=[{"item_id": i, "attributes": a} for i, a in ITEMS.items()])
    return server


def test_each_kind_of_filter(stocked):
    cases = [
        (equals("sale", True), "tea"),
        (equals("size", "42"), "pot"),
        ({"one_of": {"attribute": "price", "values": [2, 10]}}, "cup tea"),
        ({"range": {"attribute": "price", "min": 10, "below": 30}}, "cup"),
        ({"range": {"attribute": "price", "above": 10}}, "pot"),
        ({"has_any": {"attribute": "tags", "values": ["hot", "green"]}}, "pot tea"),
        ({"has_all": {"attribute": "tags", "values": ["hot", "green"]}}, "tea"),
        ({"all_of": {"filters": [equals("brand", "clay"), equals("tags", "hot")]}}, "pot"),
        ({"any_of": {"filters": [equals("brand", "leaf"), equals("price", 10)]}}, "cup tea"),
        ({"negation": equals("brand", "clay")}, "bag tea"),
    ]
    for condition, expected in cases:
        assert sorted(stocked.recommend(filter=condition)) == expected.split(), condition


def test_candidates_attributes_hold_for_one_request(stocked):
    offered = [{"item_id": "tea", "attributes": {"price": 99}}, {"item_id": "pot"}]
    dear = {"range": {"attribute": "price", "min": 50}}
    assert stocked.recommend(candidates=offered, filter=dear) == ["tea"]
    assert stocked.recommend(filter=dear) == []


def test_a_candidate_never_seen_before_is_judged_by_its_attributes(server):
    generator = random.Random(1)
    right = []
    for n in range(1200):
        mood = generator.choice(["sport", "art", "food"])
        offered = [
            {"item_id": f"{topic}-{n}", "attributes": {"topic": topic}}
            for topic in ("sport", "art", "food")
        ]
        answer = server.call("Recommend", candidates=offered, context={"mood": mood}, count=1)
        right.append(answer.items[0].item_id.startswith(mood))
        if right[-1]:
            server.feedback({"recommendation_id": answer.recommendation_id, "reward": 1})
    assert sum(right[-400:]) > 360


def test_a_boost_reaches_an_item_that_retrieval_would_miss_and_is_explained(shop):
    shop.call("UpsertItems", items=[{"item_id": "9-9", "attributes": {"sale": True}}])
    request = {"user_id": "u1", "policy": "greedy", "explain": True}
    plain = shop.call("Recommend", **request).items
    assert {item.explanation.source for item in plain} <= {"neighbors", "embedding"}
    first = shop.call(
        "Recommend", boosts=[{"filter": equals("sale", True), "factor": 1e6}], **request
    ).items[0]
    why = first.explanation
    assert first.item_id == "9-9"
    assert first.score == pytest.approx(
        why.shared_reward + why.arm_correction + why.boost, rel=1e-5
    )


def test_pages_list_each_item_once_across_a_restart(shop):
    seen, token = [], ""
    while True:
        page = shop.call("Recommend", user_id="stranger", count=70, page_token=token)
        seen += [item.item_id for item in page.items]
        if not page.next_page_token:
            break
        token = page.next_page_token
        if len(seen) == 140:
            shop.restart()
    assert len(seen) == len(set(seen)) == shop.stats().items
    with pytest.raises(grpc.RpcError, match="page_token"):
        shop.recommend(page_token=token[4:])


def test_alike_is_told_from_bought_together(server):
    generator = random.Random(1)
    events = []
    for user in range(600):
        kind = user % 10
        compared = [f"phone{kind}-{n}" for n in generator.sample(range(6), 3)]
        events += [event(f"u{user}", item) for item in [*compared, f"case{kind}"]]
        events += [event(f"u{user}", item, "purchase") for item in (compared[0], f"case{kind}")]
    server.feedback(*events)
    server.call("Train")
    around = {"similar_to": ["phone3-0"], "policy": "greedy"}
    assert sorted(server.recommend(count=5, **around)) == [f"phone3-{n}" for n in range(1, 6)]
    assert server.recommend(count=1, similarity="bought_together", **around) == ["case3"]
    server.call("UpdateScenario", scenario="basket", preset="cart")
    server.feedback(event("ann", "phone7-2", "cart"))
    assert server.recommend("ann", scenario="basket", policy="greedy")[0] == "case7"


def test_an_ignored_item_rests_and_a_clicked_one_does_not(shop):
    shop.call("UpdateScenario", settings={"rest_after": 2, "policy": "external"})
    top = shop.recommend("u1", policy="greedy", dry_run=True)[:2]
    for _ in range(2):
        shop.recommend("u1", external_ids=top)
    shop.feedback(event("u1", top[1], "click"))
    everything = shop.call("Recommend", user_id="u1", policy="greedy", count=1000, explain=True)
    assert [item.item_id for item in everything.items if item.explanation.boost < 0] == top[:1]
    assert top[0] not in shop.recommend("u1", policy="greedy", count=100)
