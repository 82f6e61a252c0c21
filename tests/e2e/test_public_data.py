import pytest

from tests import measure
from tests.harness import DATA, cli_json

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the public data sets are not in {DATA}")


def test_retail_lists(server):
    measure.load(server, "retail")
    assert server.stats().people_repeat
    figures = measure.rank(server, "retail", 5, policy="greedy", allow_repeats=True)
    assert figures["precision"] >= 0.42


def test_pendigits_from_clicks_alone(server):
    assert measure.classify(server, "pendigits", seed=1) >= 0.85


def test_the_shops_own_export_loads_with_no_options(server):
    assert server.cli_json("import", "events", DATA / "retail/raw.csv.gz")["accepted"] == 541_909
    assert server.cli_json("import", "items", DATA / "retail/items.csv")["accepted"] == 3958
    assert server.stats().users == 4372


def test_a_price_buys_fairness_more_cheaply_than_the_papers_rule():
    arguments = ["simulate", "ratings", DATA / "jester/ratings.csv.gz", "--rounds", 100_000]
    result = cli_json(*arguments, "--policies", "moob,priced-moob", "--sweep", "price=0.3,0.4,0.5")
    assert result["at_equal_gini"][0]["ratio"] >= 1.2


def test_a_log_with_few_clicks_is_inconclusive():
    result = cli_json("eval", "policy", DATA / "obd/bts-men.csv.gz")
    assert {policy["verdict"] for policy in result["policies"].values()} == {"inconclusive"}
