"""Mistakes that a call can survive, and must not hide."""

import logging

import pytest

import longtail
from tests.harness import event


@pytest.fixture
def store(server):
    items = [{"item_id": "mug", "attributes": {"brand": "Potter", "price": 9}}]
    server.call("UpsertItems", items=items)
    server.call("UpdateScenario", scenario="home", preset="home")
    return server


def warnings(server, **request):
    return " ".join(server.call("Recommend", **request).warnings)


def brand(name):
    return {"equals": {"attribute": name, "value": "Potter"}}


@pytest.mark.parametrize(
    ("mistake", "warning"),
    [
        (
            {"filter": brand("barnd")},
            'filter: no item has the attribute "barnd". Did you mean "brand"?',
        ),
        ({"filter": {"negation": brand("maker")}}, 'no item has the attribute "maker".'),
        (
            {"filter": {"range": {"attribute": "brand", "max": 1}}},
            'no item has a number for "brand"',
        ),
        (
            {"boosts": [{"filter": brand("Brand"), "factor": 2}]},
            "boosts: no item has the attribute",
        ),
        ({"cap": {"attribute": "brands", "max_items": 1}}, "cap: no item has the attribute"),
        ({"scenario": "hoem"}, 'Did you mean "home"?'),
        ({"tenant": "shpo"}, 'The tenant "shpo" has no items'),
        ({"similar_to": ["mgu"]}, 'no item has the id "mgu"'),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_mistyped_name_is_named_each_time(store, mistake, warning):
    for _ in range(2):
        assert warning in warnings(store, **mistake)
        store.stats()


def test_right_requests_get_no_warning(store):
    assert warnings(store, scenario="home", filter=brand("brand")) == ""
    candidates = [{"item_id": "ad", "attributes": {"maker": "Potter"}}]
    assert warnings(store, candidates=candidates, filter=brand("maker")) == ""
    assert "has not been set up" in warnings(store, scenario="basket")
    store.stats()
    assert warnings(store, scenario="basket") == ""


def test_events_that_create_a_tenant_say_so(store):
    assert '"shpo" is new' in store.feedback(event("ann", "mug"), tenant="shpo").warnings[0]
    assert list(store.feedback(event("ann", "mug"), tenant="shpo").warnings) == []
    assert "check its name" in store.stats(tenant="other").advice[0]


def test_the_command_and_the_python_client_show_warnings(store, caplog):
    assert "warning: filter: no item has" in store.cli("recommend", "--where", "barnd=x").stderr
    with longtail.Client(store.address) as client, caplog.at_level(logging.WARNING, "longtail"):
        for _ in range(3):
            client.recommend(filter=brand("barnd"))
    assert ["barnd" in message for message in caplog.messages] == [True]


def test_a_stray_scenario_can_be_deleted_and_its_lists_pay_no_namesake(store):
    store.recommend(scenario="hoem", recommendation_id="old")
    assert store.cli("scenario", "hoem", "--delete").stdout == "deleted\n"
    store.restart(kill=True)
    assert [row.scenario for row in store.stats().scenarios] == ["home"]
    assert not store.call("DeleteScenario", scenario="hoem").deleted
    store.recommend(scenario="hoem")
    store.feedback({"recommendation_id": "old", "reward": 1})
    assert store.stats().rewarded_impressions == 0
