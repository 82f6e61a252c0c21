"""Servers whose machines have the wrong time."""

import os
import time

import pytest

from tests.cluster import agreed_stats
from tests.harness import BIN, Server, ago, event

EMBARGOED = [{"item_id": "secret", "available_from": ago(days=-10)}]


def clock_set(days):
    return {"LD_PRELOAD": str(BIN / "wrong-clock.so"), "WRONG_CLOCK_DAYS": str(days)}


def restart(server, days=None, kill=False):
    server.stop(kill)
    server.variables = os.environ | (clock_set(days) if days else {})
    server.start()


def ages(server, user):
    """In days."""
    events = server.call("ExportUser", user_id=user).events
    return [round((time.time() - each.time.seconds) / 86_400) for each in events]


def assert_a_timed_click_is_credited(server, user):
    before = server.stats().rewarded_impressions
    (shown,) = server.recommend(user, count=1)
    server.stats()
    server.feedback(event(user, shown, "click", time=ago(seconds=0)))
    assert server.stats().rewarded_impressions == before + 1
    assert abs(server.call("ExportDecisions").decisions[-1].time.seconds - time.time()) < 3600


@pytest.mark.parametrize("kill", [False, True])
def test_a_start_with_the_clock_a_month_ahead_is_put_right(server, kill):
    server.call("UpsertItems", items=EMBARGOED)
    server.feedback(event("ann", "tea", event_id="first"), event("eve", "tea"))
    restart(server, 30)
    server.feedback(event("ann", "pot", event_id="second"))
    server.call("DeleteUser", user_id="eve")
    assert "secret" in server.recommend()
    restart(server, kill=kill)

    assert sorted(server.recommend(dry_run=True)) == ["pot", "tea"]
    token = server.feedback(event("ann", "cup")).sync_token
    assert ages(server, "ann") == [0, 0, 0]
    assert server.recommend("ann", sync_token=token) == []
    assert (
        server.feedback(*(event("ann", "x", event_id=i) for i in ("first", "second"))).duplicates
        == 2
    )
    assert_a_timed_click_is_credited(server, "bob")
    server.call("UpsertUsers", users=[{"user_id": "eve"}])
    assert server.feedback(event("eve", "tea", time=ago(days=1)), event("eve", "pot")).accepted == 1
    facts = server.stats(digest=True).facts_digest
    restart(server, kill=kill)
    assert server.stats(digest=True).facts_digest == facts
    assert "secret" not in server.recommend()


def test_a_first_start_with_the_clock_ahead_is_put_right(tmp_path):
    with Server(tmp_path, variables=clock_set(30)) as server:
        server.call("UpsertItems", items=EMBARGOED)
        server.feedback(event("ann", "tea", time=ago(days=1)))
        restart(server)
        assert server.recommend() == ["tea"]
        assert_a_timed_click_is_credited(server, "bob")


@pytest.mark.parametrize("days", [-30, -7300])
def test_a_start_with_the_clock_behind_moves_no_earlier_event(server, days):
    server.feedback(event("ann", "tea"))
    restart(server, days)
    server.feedback(event("bob", "tea"))
    restart(server)
    assert_a_timed_click_is_credited(server, "cy")
    assert ages(server, "ann") == [0]


@pytest.mark.xdist_group("kafka")
@pytest.mark.parametrize("days", [30, -30])
def test_one_replicas_clock_moves_neither_the_cluster_nor_its_own_lists(cluster, days):
    right = cluster.start("a")
    right.call("UpsertItems", items=EMBARGOED)
    wrong = cluster.start("b", variables=clock_set(days))
    assert "copied the replica" in wrong.log.read_text()
    wrong.feedback(event("ann", "tea"))
    agreed_stats(right, wrong)
    for n, replica in enumerate((right, wrong)):
        assert replica.recommend() == ["tea"]
        assert ages(replica, "ann") == [0]
        assert_a_timed_click_is_credited(replica, f"u{n}")
    assert agreed_stats(right, wrong).rewarded_impressions == 2
