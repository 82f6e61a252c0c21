"""Each limit is tried at its value and just past it, in a process with capped memory and CPU."""

import gzip
import json
import resource
import subprocess
from functools import reduce

import grpc
import pytest

from tests.harness import BIN, Server, event

SPARE_MEGABYTES = 512
CPU_SECONDS = 60


def ids(count):
    return [f"i{n}" for n in range(count)]


def equals(value):
    return {"equals": {"attribute": "kind", "value": value}}


def nested(levels, wrap, inmost):
    return reduce(lambda inner, _: wrap(inner), range(levels), inmost)


def numbers(count):
    return {f"n{n}": n for n in range(count)}


def named(field, count, **rest):
    return [{field: name, **rest} for name in ids(count)]


# A name, a method, the limit, and the request that has so much.
LIMITS = [
    ("id", "Recommend", 256, lambda n: {"user_id": "u" * n}),
    ("name", "Recommend", 64, lambda n: {"scenario": "s" * n}),
    ("count", "Recommend", 1000, lambda n: {"count": n, "explain": True}),
    ("context values", "Recommend", 512, lambda n: {"context": numbers(n)}),
    ("context bytes", "Recommend", 65536, lambda n: {"context": {"k": "v" * (n - 1)}}),
    ("context depth", "Recommend", 8, lambda n: {"context": nested(n, lambda v: {"a": v}, 1)}),
    ("candidate ids", "Recommend", 10_000, lambda n: {"candidate_ids": ids(n), "count": 1000}),
    (
        "candidates",
        "Recommend",
        10_000,
        lambda n: {
            "candidates": named("item_id", n, attributes=numbers(20)),
            "count": 1000,
            "filter": {"range": {"attribute": "n1", "min": 0}},
            "cap": {"attribute": "kind", "max_items": 1},
        },
    ),
    ("exclusions", "Recommend", 10_000, lambda n: {"exclude_ids": ids(n)}),
    ("external ids", "Recommend", 10_000, lambda n: {"external_ids": ids(n), "policy": "external"}),
    ("seeds", "Recommend", 50, lambda n: {"similar_to": ids(n)}),
    (
        "boosts",
        "Recommend",
        10,
        lambda n: {"boosts": [{"filter": equals(k), "factor": 2} for k in range(n)], "count": 1000},
    ),
    (
        "cap",
        "Recommend",
        1000,
        lambda n: {"cap": {"attribute": "kind", "max_items": n}, "count": 1000},
    ),
    (
        "filter parts",
        "Recommend",
        100,
        lambda n: {"filter": {"any_of": {"filters": [equals(k) for k in range(n - 1)]}}},
    ),
    (
        "filter values",
        "Recommend",
        10_000,
        lambda n: {"filter": {"one_of": {"attribute": "kind", "values": list(range(n))}}},
    ),
    (
        "filter depth",
        "Recommend",
        8,
        lambda n: {"filter": nested(n - 1, lambda v: {"negation": v}, equals(1))},
    ),
    ("events", "Feedback", 10_000, lambda n: {"events": [event("ann", i) for i in ids(n)]}),
    ("items", "UpsertItems", 10_000, lambda n: {"items": named("item_id", n), "tenant": "other"}),
    ("users", "UpsertUsers", 10_000, lambda n: {"users": named("user_id", n)}),
    ("item ids", "GetItems", 10_000, lambda n: {"item_ids": ids(n)}),
    ("user ids", "GetUsers", 10_000, lambda n: {"user_ids": ids(n)}),
    ("deletions", "DeleteItems", 10_000, lambda n: {"item_ids": ids(n), "tenant": "other"}),
    (
        "variants",
        "UpdateScenario",
        10,
        lambda n: {"scenario": "test", "settings": {"experiment": {"variants": named("name", n)}}},
    ),
    (
        "behaviors",
        "UpdateTenant",
        100,
        lambda n: {"settings": {"behaviors": {name: {"like": "view"} for name in ids(n)}}},
    ),
]


def cap(pid, megabytes):
    resource.prlimit(pid, resource.RLIMIT_DATA, (int(megabytes) << 20,) * 2)
    resource.prlimit(pid, resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)


@pytest.fixture
def capped(tmp_path):
    with Server(tmp_path, "--threads", "2", "--training-threads", "1") as server:
        cap(server.process.pid, server.megabytes("VmData") + SPARE_MEGABYTES)
        yield server


def refusal(server, method, **fields):
    with pytest.raises(grpc.RpcError) as refused:
        server.call(method, **fields)
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    return refused.value.details()


def test_a_request_may_reach_each_limit_and_is_told_when_it_passes_one(capped):
    items = [{"item_id": i, "attributes": {"kind": n % 500}} for n, i in enumerate(ids(10_000))]
    capped.call("UpsertItems", items=items)
    for name, method, limit, request in LIMITS:
        capped.call(method, **request(limit))
        assert str(limit) in refusal(capped, method, **request(limit + 1)), name


def test_candidates_cost_no_copy_of_all_that_the_catalogue_says_of_them(server):
    items = named("item_id", 2000, attributes={"kind": 1, "text": "x" * 60_000})
    for start in range(0, 2000, 200):
        server.call("UpsertItems", items=items[start : start + 200])
    server.restart()
    before = server.megabytes("VmHWM")
    assert len(server.recommend(candidate_ids=ids(2000), filter=equals(1))) == 10
    assert server.megabytes("VmHWM") - before < 50


def test_tenants_and_scenarios_are_counted(capped):
    for name in ids(100):
        capped.call("UpdateScenario", scenario=name)
    assert "limit of 100" in refusal(capped, "UpdateScenario", scenario="more")
    assert "limit of 100" in refusal(capped, "Recommend", scenario="more")
    for name in ids(999):
        capped.feedback(event("ann", "tea"), tenant=name)
    assert "limit of 1000" in refusal(capped, "Feedback", events=[event("a", "b")], tenant="more")
    assert "limit of 1000" in refusal(capped, "Recommend", tenant="more")
    assert capped.recommend(tenant="i998") == ["tea"]


ROW = b'{"user_id": "ann", "item_id": "tea"}\n'
FILES = {
    "expands to over 500 times": lambda: gzip.compress(b"\n" * (1 << 24)) * 1000,
    "line 1 is over 1048576 bytes": lambda: gzip.compress(b"x" * (1 << 24)) * 1000,
    "nested more than 8 levels": lambda: ROW + b"[" * 500_000 + b"]" * 500_000,
    "over 4096 different keys": lambda: ROW + json.dumps(dict.fromkeys(ids(50_000), 0)).encode(),
    "item_id is required": lambda: ROW + (b'{"a": [' + b"{}," * 300_000 + b"{}]}\n") * 5,
    "a quoted cell is not closed": lambda: b'user,item\nann,"tea\n' + b"bob,pot\n" * 100_000,
}


@pytest.mark.parametrize("cause", FILES)
def test_a_file_that_would_swell_or_crawl_is_refused(tmp_path, cause):
    path = tmp_path / "events"
    path.write_bytes(FILES[cause]())
    done = subprocess.run(
        [BIN / "longtail", "import", "events", path, "--dry-run"],
        preexec_fn=lambda: cap(0, SPARE_MEGABYTES),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode in (1, 3)
    assert cause in done.stderr
