import grpc
import pytest

from tests.harness import event


def test_custom_behaviours_and_rewards(server):
    assert server.feedback(event("ann", "tea", "share")).rejected
    server.cli("tenant", "settings", "--behavior", "share=favorite:3")
    server.cli("scenario", "--reward", "click=0.5")
    server.restart(kill=True)
    server.recommend("ann", candidate_ids=["tea", "pot"])
    server.feedback(event("ann", "tea", "share"), event("ann", "pot", "click"))
    assert server.stats().scenarios[0].reward == 3.5
    with pytest.raises(grpc.RpcError, match="stare"):
        server.call("UpdateScenario", settings={"rewards": {"stare": 1}})


def test_a_new_goal_retrains_and_keeps_the_rest(shop):
    shop.recommend("u1")
    shop.call("UpdateTenant", settings={"goal": "cart"})
    shop.call("Train")
    stats = shop.stats()
    assert (stats.goal, stats.events, stats.impressions) == ("cart", 1800, 10)
    assert shop.call("GetSettings").settings.goal == "cart"


def test_a_showing_can_count_on_its_impression_and_only_once(shop):
    shop.call("UpdateScenario", settings={"count_on_impression": True})
    first, second, *_ = shop.recommend("u1")
    assert shop.stats().impressions == 0
    shop.feedback(*[event("u1", first, "impression")] * 2, event("u1", second, "click"))
    shop.feedback(event("u1", second, "impression"), event("u1", first, "click"))
    shop.restart(kill=True)
    stats = shop.stats()
    assert (stats.impressions, stats.rewarded_impressions) == (2, 2)
    assert stats.coverage == 2 / stats.items


def test_an_experiment_is_sticky_and_reports_each_side(shop):
    shop.cli(
        "scenario",
        "home",
        "--preset",
        "home",
        "--variant",
        "old:policy=external",
        "--variant",
        "new",
    )
    own_list = ["0-0", "0-1"]
    sides = {}
    for n in range(600):
        user = f"u{n % 300}"
        answer = shop.call(
            "Recommend", user_id=user, scenario="home", external_ids=own_list, count=2
        )
        ids = [item.item_id for item in answer.items]
        assert sides.setdefault(user, answer.variant) == answer.variant
        assert ids == own_list or answer.variant == "new"
        if n % 7 == 0 or answer.variant == "new":
            shop.feedback(event(user, ids[0], "purchase", value=5))
    shop.restart()
    old, new = shop.stats().scenarios[0].variants
    assert new.decisions == 2 * list(sides.values()).count("new")
    assert (new.click_rate, new.goal_rate, new.revenue) == (0.5, 0.5, 5 * new.decisions)
    assert 0 < new.click_lift.low < 0.5 / old.click_rate - 1 < new.click_lift.high
    assert new.gini < old.gini
    assert "click lift" in shop.cli("stats").stdout
    shop.cli("scenario", "home", "--end-experiment")
    assert not shop.stats().scenarios[0].variants


def test_a_deleted_tenants_name_starts_afresh(server):
    first = event("ann", "tea", event_id="1")
    server.feedback(first, tenant="gone")
    server.feedback(first, tenant="kept")
    server.recommend(tenant="gone", recommendation_id="r")
    server.cli("tenant", "delete", "gone")
    assert server.cli_json("tenant", "list")["tenants"] == ["kept"]
    again = server.feedback(first, event("", "tea", recommendation_id="r"), tenant="gone")
    server.call("Train", tenant="gone")
    server.restart(kill=True)
    assert again.accepted == server.stats(tenant="gone").events == 2
    assert server.stats(tenant="gone").unmatched_rewards == 1
    assert not server.call("ExportDecisions", tenant="gone").decisions


def test_looking_at_settings_creates_nothing(server):
    assert server.cli_json("scenario", "hmoe")["settings"]["budget"] == 0.05
    assert server.cli_json("tenant", "settings")["settings"]["goal"] == "auto"
    assert not server.call("ListTenants").tenants
