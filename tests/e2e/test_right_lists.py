"""Ordinary situations, under default settings, in which a list could come out wrong."""

import random
from collections import Counter

import pytest

from tests.harness import DATA, ago, event

GREEDY = {"policy": "greedy", "dry_run": True}


def upsert(server, ids, attributes=lambda _: {}, **fields):
    items = [{"item_id": item, "attributes": attributes(item), **fields} for item in ids]
    return server.call("UpsertItems", items=items)


def category_of(item):
    return {"category": "c" + item.split("-")[0]}


def stocked(server, users=300):
    """User n takes items of category n % 10, which has 40."""
    upsert(server, [f"{c}-{n}" for c in range(10) for n in range(40)], category_of)
    generator = random.Random(1)
    server.send(
        event(f"u{user}", f"{user % 10}-{int(40 * generator.random() ** 2)}", "purchase")
        for user in range(users)
        for _ in range(8)
    )
    server.call("Train")


def shown_to(server, users, **request):
    return Counter(item for user in users for item in server.recommend(user, **request))


@pytest.mark.parametrize("catalogue_first", [True, False])
def test_ids_that_the_catalogue_lacks_are_learned_from_and_not_listed(server, catalogue_first):
    catalogue = [f"i{n}" for n in range(100)]
    generator = random.Random(1)
    history = [
        event(f"u{user}", item, "purchase")
        for user in range(200)
        for item in generator.sample(catalogue[2:], 6) + [f"gone{generator.randrange(15)}"] * 3
    ]
    history += [event(f"fan{n}", item, "purchase") for n in range(30) for item in ("old", "i0")]
    for step in (0, 1) if catalogue_first else (1, 0):
        server.send(history) if step else upsert(server, catalogue)
    server.feedback(event("ann", "old", "purchase"), event("bob", "typo", "click"))
    server.call("Train")

    for _ in range(2):
        assert set(server.recommend("stranger", count=200)) == set(catalogue)
        assert server.recommend("ann", **GREEDY)[0] == "i0"
        stats = server.stats()
        assert (stats.unlisted_items, stats.coverage) == ("hide", 1)
        server.restart()
    server.cli("tenant", "settings", "--unlisted-items", "show")
    assert "typo" in server.recommend("stranger", count=200)
    assert server.cli_json("stats")["unlisted_items"] == "show"


def test_a_mistake_in_a_catalogues_first_click_is_not_listed(server):
    upsert(server, [f"i{n}" for n in range(20)])
    server.feedback(event("ann", "typo", "click"))
    assert "typo" not in server.recommend("bob", count=100)
    assert server.recommend("bob", candidate_ids=["typo"]) == ["typo"]


def test_three_upserts_among_items_that_events_create_leave_lists_full(server):
    upsert(server, ["a", "b", "c"], lambda _: {"sale": True})
    server.send(event(f"u{n}", item) for n in range(50) for item in ("a", "b", "c", f"i{n}"))
    assert len(server.recommend("stranger", count=50)) == 50
    assert server.stats().unlisted_items == "show"
    server.call("UpdateTenant", settings={"unlisted_items": "hide"})
    assert sorted(server.recommend("stranger")) == ["a", "b", "c"]


def test_recent_events_decide_whether_unlisted_ids_are_hidden(server):
    upsert(server, [f"i{n}" for n in range(20)])
    server.send(event(f"u{n}", f"i{n % 20}") for n in range(300))
    server.send(event(f"v{n}", f"gone{n % 50}", time=ago(days=300)) for n in range(3000))
    assert server.stats().unlisted_items == "hide"


@pytest.mark.parametrize(
    "others",
    [
        [event("r0", "subscription", "purchase")],
        [event(f"r{n}", f"plan{n % 2}", "purchase") for n in range(300)],
        [event(f"r{n}", f"a{n % 200}", "favorite") for n in range(250)],
        [event(f"r{n}", f"a{n % 200}", "click") for n in range(250)],
    ],
    ids=["a subscription", "many", "shares", "clicks"],
)
def test_read_articles_stay_out_whatever_else_a_news_site_logs(server, others):
    generator = random.Random(1)
    read = {f"r{n}": [f"a{a}" for a in generator.sample(range(200), 12)] for n in range(300)}
    server.send(event(r, a) for r, articles in read.items() for a in articles + articles[:2])
    server.send(others)
    server.call("Train")
    assert server.stats().goal == "view"
    for reader in list(read)[:50]:
        assert not set(server.recommend(reader)) & set(read[reader])


@pytest.mark.parametrize(
    ("deeds", "eligible"),
    [
        (["dislike", "favorite"], True),
        (["dislike", "purchase"], True),
        (["dislike", "view"], False),
        (["favorite", "dislike"], False),
        (["purchase", "return"], False),
        (["purchase", "return", "view"], False),
        (["purchase", "return", "purchase"], True),
    ],
    ids=str,
)
def test_the_last_word_on_an_item_stands(server, deeds, eligible):
    events = [event("ann", "tea", deed, time=ago(hours=9 - n)) for n, deed in enumerate(deeds)]
    server.feedback(*reversed(events))
    for request in ({}, {"candidate_ids": ["tea"]}):
        assert server.recommend("ann", allow_repeats=True, **request) == ["tea"] * eligible


def test_returning_a_small_part_of_an_order_rejects_nothing(server):
    for user, returned in (("ann", 5), ("bob", 60)):
        server.feedback(event(user, "tea", "purchase", value=60))
        server.feedback(event(user, "tea", "return", value=returned))
    assert server.recommend("ann", allow_repeats=True) == ["tea"]
    assert server.recommend("bob", allow_repeats=True) == []


def test_an_item_that_goes_back_into_the_cart_is_in_it(server):
    server.call("UpdateScenario", preset="cart")
    server.send(event("ann", "tea", deed) for deed in ("purchase", "cart"))
    server.send(event("bob", item, "purchase") for item in ("pot", "tea"))
    assert server.recommend("ann", allow_repeats=True) == ["pot"]


def new_stock(server, lists, **request):
    """The new items in each list after 300 upserts, with the category that its user likes."""
    upsert(server, [f"{n % 10}-new{n}" for n in range(300)], category_of)
    server.call("Train")
    shown = (server.recommend(f"u{n % 300}", **request) for n in range(lists))
    return [(n % 10, [i for i in items if "new" in i]) for n, items in enumerate(shown)]


def test_new_stock_trickles_in_and_goes_to_those_who_like_its_category(server):
    stocked(server)
    lists = new_stock(server, 1200)
    slots = [(liked, item) for liked, items in lists for item in items]
    assert max(len(items) for _, items in lists) <= 2
    assert len(slots) <= 0.07 * 10 * len(lists)
    assert len({item for _, item in slots}) >= 150
    assert sum(item.startswith(f"{liked}-") for liked, item in slots) >= 0.9 * len(slots)


def test_few_cart_lists_have_new_stock(server):
    stocked(server)
    server.call("UpdateScenario", preset="cart")
    server.send(event(f"u{n}", f"{n % 10}-0", "cart") for n in range(300))
    assert sum(bool(items) for _, items in new_stock(server, 600)) <= 0.15 * 600


def test_at_a_budget_of_zero_lists_are_the_greedy_ones(server):
    stocked(server)
    server.call("UpdateScenario", settings={"budget": 0})
    assert not any(items for _, items in new_stock(server, 300))
    for user in ("u1", "u2", "stranger"):
        assert server.recommend(user) == server.recommend(user, **GREEDY)


def test_last_years_backfill_leaves_today_trending(server):
    today = [f"new{n}" for n in range(10)]
    server.send(event("", today[n % 10]) for n in range(300))
    times = [ago(days=365, minutes=n) for n in range(1000)]
    rows = "".join(f",old{n % 200},view,{times[n % 1000]}\n" for n in range(300_000))
    server.cli("import", "events", "-", stdin="user_id,item_id,behavior,time\n" + rows)
    server.call("Train")
    assert sorted(server.recommend(**GREEDY)) == today
    assert server.call("InspectItem", item_id="new0").events["view"] == 30


def test_the_long_tail_is_covered_although_most_items_are_dead(server):
    upsert(server, [f"dead{n}" for n in range(9000)], hidden=True)
    upsert(server, [f"live{n}" for n in range(1000)])
    upsert(server, [f"expired{n}" for n in range(9000)], available_until=ago(days=1))
    upsert(server, ["last"])
    generator = random.Random(1)
    server.send(event(f"u{n % 100}", f"live{generator.randrange(100)}") for n in range(1000))
    server.call("Train")
    shown_to(server, (f"u{n % 100}" for n in range(1500)))
    assert server.stats().coverage >= 0.99


def test_the_callers_scores_count_beside_the_visitors_history(server):
    stocked(server)
    ids = [f"{c}-39" for c in range(10)]
    request = {"candidate_ids": ids, "allow_repeats": True, **GREEDY}
    close = [0.10 + 0.001 * n for n in range(10)]
    firsts = [server.recommend(f"u{n}", candidate_scores=close, **request)[0] for n in range(100)]
    assert sum(item == ids[n % 10] for n, item in enumerate(firsts)) >= 90
    assert server.recommend("stranger", candidate_scores=close, **request) == ids[::-1]
    assert server.recommend("u3", candidate_scores=[0.9] + [1e-5] * 9, **request)[0] == ids[0]


def test_a_login_counts_from_the_very_next_call(server):
    server.send(event("bob", item, "purchase") for item in ("tea", "pot", "cup"))
    for n in range(30):
        server.feedback(event("", "tea", "purchase", session_id=f"s{n}"))
        server.feedback(event(f"u{n}", "pot", "purchase"))
        # The first of these lists is empty.
        server.recommend(f"u{n}", session_id=f"s{n}", exclude_ids=["cup"] * (n % 2))
        assert server.recommend(f"u{n}") == ["cup"]
        assert server.recommend(session_id=f"s{n}") == ["cup"]


def popular(generator):
    return f"i{int(200 * generator.random() ** 3)}"


def with_customers(server):
    generator = random.Random(1)
    server.send(event(f"u{n % 300}", popular(generator), "purchase") for n in range(3000))
    return generator


@pytest.mark.parametrize("shared", ["guest", "-1", "0", "WEB-CUSTOMER"])
def test_guests_under_one_id_get_the_best_sellers(server, shared):
    generator = with_customers(server)
    server.send(event(shared, popular(generator), "purchase") for _ in range(3000))
    server.call("Train")
    assert server.recommend(shared, **GREEDY) == server.recommend(**GREEDY)
    assert server.recommend(shared, **GREEDY)[0] == "i0"
    assert [f'"{shared}"' in advice for advice in server.stats().advice] == [True]


@pytest.mark.parametrize("shared", ["guest", "WEB-CUSTOMER"])
def test_guests_under_one_id_are_known_by_their_sessions(server, shared):
    generator = with_customers(server)
    server.send(
        event(shared, popular(generator), "purchase", session_id=f"s{n}") for n in range(600)
    )
    server.restart()
    server.feedback(event(shared, "i0", "purchase", session_id="mine"))
    everything = {"count": 1000, "allow_repeats": False}
    assert "i0" not in server.recommend(shared, session_id="mine", **everything)
    assert "i0" in server.recommend(shared, session_id="another", **everything)
    assert "i0" in server.recommend(session_id="s0", **everything)


@pytest.mark.parametrize("orders", ["of their own range", "in bulk"])
def test_a_wholesaler_keeps_their_own_list(server, orders):
    generator = with_customers(server)
    own = [
        event("trade", popular(generator), "purchase", time=ago(days=n // 50)[:10] + "T00:00:00Z")
        if orders == "in bulk"
        else event("trade", f"i{170 + n % 30}", "purchase")
        for n in range(3000)
    ]
    server.send(own)
    listed = server.recommend("trade", count=1000, allow_repeats=False)
    assert not set(listed) & {bought["item_id"] for bought in own}
    assert list(server.stats().advice) == []


@pytest.mark.skipif(not DATA.is_dir(), reason=f"the public data sets are not in {DATA}")
@pytest.mark.parametrize("name", ["retail/raw.csv.gz", "movies/train.csv.gz"])
def test_no_real_customer_is_taken_for_a_crowd(server, name):
    server.cli("import", "events", DATA / name)
    assert list(server.stats().advice) == []
