import grpc
import pytest

from tests.harness import event, eventually


def test_metrics_count_failures_and_take_no_label_from_a_refused_call(shop):
    shop.recommend("u1", scenario="home")
    for n in range(3):
        with pytest.raises(grpc.RpcError):
            shop.recommend("u1", tenant=f"bad name {n}")
        shop.get(f"/nothing/{n}")
    stats = shop.stats()
    metrics = shop.metrics()
    assert metrics['longtail_call_seconds_count{method="Recommend",code="OK"}'] == 1
    assert metrics['longtail_call_seconds_count{method="Recommend",code="INVALID_ARGUMENT"}'] == 3
    assert metrics['longtail_events_total{tenant="default"}'] == 1800
    assert metrics['longtail_impressions_total{tenant="default",scenario="home"}'] == 10
    assert all(name.startswith("longtail_") for name in metrics)
    assert not any("bad name" in name or "nothing" in name for name in metrics)
    assert (sum(stats.server.latency_counts), stats.server.failed_calls) == (4, 3)


def test_the_lorenz_curve_is_that_of_the_lists(server):
    server.call("UpsertItems", items=[{"item_id": item} for item in "abcde"])
    for shown in ("a", "a", "a", "b"):
        server.recommend(candidate_ids=[shown])
    curve = server.stats().lorenz
    assert curve[::10] == [0, 0, 0, 0, 0.25, 1]
    assert curve[45] == pytest.approx(0.625)


def test_advice_comes_and_goes(shop):
    assert shop.stats().advice == []
    for n in range(100):
        shown = shop.call("Recommend", user_id=f"u{n}", scenario="home")
    assert '"home" has never received a click' in shop.cli("stats").stdout
    shop.feedback(event("u99", shown.items[0].item_id, "click"))
    assert shop.stats().advice == []
    shop.feedback(*(event("u1", "1-1", "click", recommendation_id="unknown") for _ in range(20)))
    assert "20 events named a list" in shop.stats().advice[0]


def test_learning_catches_up(shop):
    shop.feedback(event("u1", "2-2", "purchase"))
    assert eventually(lambda: shop.stats().learning_lag_seconds == 0)


def test_an_item_and_a_user_can_be_inspected(shop):
    for n in range(30):
        shown = shop.call("Recommend", user_id=f"new{n}", candidate_ids=["3-1"])
        shop.feedback(event(f"new{n}", "3-1", "click", recommendation_id=shown.recommendation_id))
    item = shop.call("InspectItem", item_id="3-1")
    assert (item.impressions, item.exposure_rank, item.events["click"]) == (30, 1, 30)
    assert item.arms[0].reward == pytest.approx(30, rel=0.05)
    assert item.arms[0].uncertainty > 0
    assert {neighbor.item_id[0] for neighbor in item.neighbors} == {"3"}
    with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
        shop.call("InspectItem", item_id="nothing")

    shop.feedback(event("u1", "latest"))
    assert shop.call("InspectUser", user_id="u1").events[0].item_id == "latest"
    drawn = shop.call("InspectUser")
    assert {seen.user_id for seen in drawn.events} == {drawn.user_id}
