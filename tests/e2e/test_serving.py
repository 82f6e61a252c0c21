import time

import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.harness import event


def test_an_empty_server_is_healthy_and_gives_an_empty_list(server):
    health = health_pb2_grpc.HealthStub(server.channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    assert server.pool.FindServiceByName("grpc.health.v1.Health")
    assert server.recommend("ann") == []
    assert server.stats().items == 0


def test_the_next_list_reflects_feedback(shop):
    before = shop.recommend("new", policy="greedy")
    shop.feedback(event("new", "7-1", "purchase"))
    after = shop.recommend("new", policy="greedy")
    assert after != before
    assert sum(item.startswith("7-") for item in after) >= 8
    shop.feedback(event("new", after[0], "purchase"))
    assert after[0] not in shop.recommend("new", count=400)
    assert after[0] in shop.recommend("new", count=400, allow_repeats=True)


def test_training_starts_by_itself(server):
    server.feedback(*(event(f"u{n}", item) for n in range(9) for item in ("tea", "pot")))
    server.feedback(*(event(f"v{n}", "nail") for n in range(12)), event("ann", "tea"))
    while server.stats().untrained_events:
        time.sleep(0.05)
    assert server.recommend("ann", policy="greedy")[0] == "pot"


def test_rewards_find_their_showing_by_id_or_by_user_and_item(shop):
    answer = shop.call("Recommend", user_id="u1", recommendation_id="mine", scenario="home")
    first, second = (item.item_id for item in answer.items[:2])
    shop.call("Recommend", user_id="u1", dry_run=True)
    shop.feedback(event("", first, "click", recommendation_id="mine"), event("u1", second, "cart"))
    stats = shop.stats()
    assert (stats.impressions, stats.rewarded_impressions) == (10, 2)
    assert (stats.scenarios[0].scenario, stats.scenarios[0].reward) == ("home", 3)
    assert stats.coverage == 10 / stats.items
    assert stats.gini == pytest.approx((stats.items - 10) / (stats.items - 1))


def test_external_keeps_the_callers_order(server):
    ids = ["c", "a", "b"]
    assert server.recommend(candidate_ids=ids, policy="external") == ids
    assert server.recommend(
        candidate_ids=ids, candidate_scores=[1, 3, 2], policy="greedy"
    ) == sorted(ids)


def test_items_read_back_and_leave_lists_when_hidden_or_deleted(server):
    tea = {"item_id": "tea", "attributes": {"price": 2.5, "tags": ["hot", "green"], "new": True}}
    others = [{"item_id": "pot"}, {"item_id": "cup", "hidden": True}, {"item_id": ""}]
    answer = server.call("UpsertItems", items=[tea, *others])
    assert (answer.accepted, answer.rejected[0].index) == (3, 3)
    assert server.call("DeleteItems", item_ids=["pot", "never"]).deleted == 1
    server.feedback(event("bob", "pot"))
    read = server.call("GetItems", item_ids=["pot", "tea"]).items
    assert [MessageToDict(item, preserving_proto_field_name=True) for item in read] == [tea]
    assert server.recommend("ann") == ["tea"]


def test_a_deleted_user_is_a_stranger(shop):
    shop.call("UpsertUsers", users=[{"user_id": "u3", "attributes": {"age": 30}}])
    assert shop.call("GetUsers", user_ids=["u3"]).users[0].attributes["age"] == 30
    assert shop.call("DeleteUser", user_id="u3").deleted
    assert not shop.call("GetUsers", user_ids=["u3"]).users
    assert shop.stats().users == 299


def test_tenants_share_nothing(shop):
    same_id = event("u1", "tea", event_id="1")
    assert shop.feedback(same_id, tenant="a").accepted == shop.feedback(same_id).accepted == 1
    assert shop.recommend("u2", tenant="a") == ["tea"]


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("request_fields", "named"),
    [
        ({"count": -1}, "count"),
        ({"count": 1001}, "count"),
        ({"policy": "best"}, "policy"),
        ({"policy": "external"}, "candidate_ids"),
        ({"user_id": "x" * 257}, "user_id"),
        ({"tenant": "../x"}, "tenant"),
        ({"scenario": "a b"}, "scenario"),
        ({"candidate_ids": ["a", ""]}, "candidate_ids[1]"),
        ({"candidate_ids": ["a"], "candidate_scores": [0]}, "candidate_scores"),
        ({"context": nested(9)}, "context"),
        ({"context": {"list": list(range(600))}}, "context"),
        ({"context": {"x": float("inf")}}, "context.x"),
    ],
)
def test_a_bad_request_names_its_field(server, request_fields, named):
    stub, request = server.methods["Recommend"]
    with pytest.raises(grpc.RpcError) as refusal:
        stub(request(**request_fields))
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert named in refusal.value.details()


def test_bad_events_are_rejected_one_by_one(server):
    bad = {
        "item_id": event("a", ""),
        "behavior": event("a", "x", "stare"),
        "reward": event("a", "x", reward="NaN"),
        "value": event("a", "x", value="Infinity"),
        "time": event("a", "x", time="2999-01-01T00:00:00Z"),
    }
    answer = server.feedback(event("b", "tea"), *bad.values())
    assert answer.accepted == 1
    assert [(row.index, row.reason.split()[0]) for row in answer.rejected] == list(
        enumerate(bad, 1)
    )
    stats = server.stats()
    assert (stats.users, stats.items, stats.events) == (1, 1, 1)


def test_a_flood_is_shed_and_the_server_carries_on(shop):
    stub, request = shop.methods["Recommend"]
    heavy = request(count=400, dry_run=True)
    calls = [stub.future(heavy) for _ in range(6000)]
    codes = {call.code() for call in calls}
    assert codes <= {grpc.StatusCode.OK, grpc.StatusCode.RESOURCE_EXHAUSTED}
    assert len(shop.recommend("u1")) == 10
