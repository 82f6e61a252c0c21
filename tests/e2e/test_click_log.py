import json
import uuid

import pytest

from tests.cluster import agreed_stats
from tests.harness import RefusedError, Server, eventually

pytestmark = pytest.mark.xdist_group("kafka")


@pytest.fixture
def topic(broker):
    name = f"clicks-{uuid.uuid4().hex[:8]}"
    broker.create(name, partitions=4)
    return name


def clicks(count):
    """The same few messages again and again: each is an event of its own."""
    return [json.dumps({"uid": n % 7, "sku": f"i{n % 11}", "type": "pv"}) for n in range(count)]


def test_one_node_maps_fields_and_sets_bad_messages_aside(broker, topic, tmp_path):
    good = [
        {"who": "ann", "Product ID": "tea", "action": 2, "ts": "2024-03-01 09:00", "qty": 2},
        {"session": "s1", "sku": "pot", "action": "AddToCart", "event_id": "once"},
        {"session": "s1", "sku": "pot", "action": "AddToCart", "event_id": "once"},
    ]
    bad = {
        b"{not json": "not a JSON object",
        b'{"who": "\xff", "sku": "tea"}': "UTF-8",
        b'{"who": "ann"}': "item_id",
        b'{"whom": "ann", "sku": "tea"}': "user_id",
        b'{"who": "ann", "sku": "tea", "action": "stare"}': "stare",
        b'{"who": "ann", "sku": "tea", "ts": "01/02/2024"}': "01/02/2024",
    }
    broker.send(topic, [*map(json.dumps, good), *bad])
    flags = ["--click-brokers", broker.address, "--click-topic", topic, "--click-tenant", "shop"]
    flags += ["--click-map", "user_id=who", "--click-behavior-map", "2=purchase"]
    with Server(tmp_path, *flags, "--click-timezone", "Asia/Tokyo") as server:

        def counts():
            metrics = server.metrics()
            name = 'longtail_click_messages_total{{result="{}"}}'
            return [metrics[name.format(kind)] for kind in ("accepted", "duplicate", "rejected")]

        eventually(lambda: sum(counts()) == 9)
        assert counts() == [2, 1, 6]
        [bought] = server.call("InspectUser", tenant="shop", user_id="ann").events
        assert (bought.behavior, bought.time.ToJsonString()) == ("purchase", "2024-03-01T00:00:00Z")

    notes = map(json.loads, broker.read(f"{topic}-rejected", len(bad)))
    reasons = {note["message"]: note["reason"] for note in notes}
    for message, cause in bad.items():
        assert cause in reasons[message.decode(errors="replace")]


def test_each_message_counts_once_through_kills_rebalances_and_a_second_reading(
    broker, topic, cluster, tmp_path
):
    settings = tmp_path / "quick.properties"
    settings.write_text("session.timeout.ms=6000\nheartbeat.interval.ms=200\n")
    flags = ["--click-topic", topic, "--click-settings", settings, "--click-group", topic]
    first = cluster.start("a", *flags)
    broker.send(topic, clicks(20_000))
    eventually(lambda: first.stats().events > 0)
    second = cluster.start("b", *flags)
    broker.send(topic, clicks(20_000))
    first.restart(kill=True)
    broker.send(topic, clicks(20_000))
    eventually(lambda: first.stats().events >= 60_000)

    third = cluster.start("c", *flags[:-1], f"{topic}-again")
    duplicates = 'longtail_click_messages_total{result="duplicate"}'
    eventually(lambda: third.metrics()[duplicates] >= 60_000)
    assert agreed_stats(first, second, third).events == 60_000


def test_a_mistaken_mapping_is_refused_at_the_start(broker, tmp_path):
    flags = ["--click-brokers", broker.address, "--click-topic", "clicks"]
    with pytest.raises(RefusedError, match="usr_id"):
        Server(tmp_path, *flags, "--click-map", "usr_id=uid")
