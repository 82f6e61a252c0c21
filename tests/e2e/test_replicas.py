import grpc
import pytest

from tests.cluster import agreed_stats
from tests.harness import RefusedError, Server, certificates, cli, event, eventually
from tests.shoppers import insist, shopping, stock

pytestmark = pytest.mark.xdist_group("kafka")


def test_each_click_is_credited_once_through_a_new_replica_and_a_rolling_restart(cluster):
    replicas = [cluster.start(name, "--drain-seconds", "2") for name in "abc"]
    balancer = cluster.balance()
    stock(balancer)
    agreed_stats(*replicas)
    with shopping(balancer) as shoppers:
        shoppers.go_on()
        replicas.append(cluster.start("d"))
        for replica in replicas[:3]:
            shoppers.go_on()
            assert replica.stop() == 0
            replica.start()
        # The balancer takes a replica back only at its next check.
        eventually(lambda: all(sum(own.stats().server.latency_counts) > 10 for own in replicas))

    assert "copied the replica" in replicas[3].log.read_text()
    assert shoppers.failed_lists == []
    stats = agreed_stats(*replicas)
    assert stats.events == 200 + len(shoppers.clicks)
    assert stats.rewarded_impressions == stats.scenarios[0].reward == len(shoppers.clicks)
    assert stats.unmatched_rewards == 0
    assert balancer.feedback(*shoppers.clicks).duplicates == len(shoppers.clicks)


def test_killing_a_replica_and_the_broker_loses_no_acknowledged_event(cluster, broker):
    replicas = [cluster.start(name) for name in "abc"]
    balancer = cluster.balance()
    stock(balancer)
    agreed_stats(*replicas)
    with shopping(balancer) as shoppers:
        shoppers.go_on()
        replicas[0].restart(kill=True)
        shoppers.go_on()
        broker.kill()
        try:
            with pytest.raises(grpc.RpcError) as refusal:
                replicas[1].feedback(event("u1", "i1", event_id="in the outage"))
            assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE
            shown = replicas[1].call("Recommend", user_id="patient", count=1)
            assert replicas[1].get("/readyz")[0] == 200
            eventually(lambda: replicas[1].get("/writez")[0] == 503)
            assert "log is stuck" in replicas[1].get("/healthz")[1]
            assert replicas[1].cli_json("health") == {"ready": True, "writable": False}
            assert replicas[1].metrics()["longtail_log_writable"] == 0
            assert "Writes are failing" in " ".join(replicas[1].stats().advice)
        finally:
            broker.start()
        shoppers.go_on()

    insist(lambda: replicas[1].feedback(event("u1", "i1", event_id="in the outage")))
    reward = {"recommendation_id": shown.recommendation_id, "reward": 1000, "event_id": "late"}
    insist(lambda: replicas[2].feedback(reward))
    stats = agreed_stats(*replicas)
    assert stats.events == 202 + len(shoppers.clicks)
    assert stats.scenarios[0].reward - stats.rewarded_impressions == 999
    assert replicas[0].feedback(*shoppers.clicks).duplicates == len(shoppers.clicks)


def test_a_sync_token_shows_a_write_on_another_replica(cluster):
    first, second = cluster.start("a"), cluster.start("b")
    for n in range(50):
        item = {"item_id": f"i{n}", "attributes": {"n": n}}
        token = first.call("UpsertItems", items=[item]).sync_token
        only = {"equals": {"attribute": "n", "value": n}}
        assert second.recommend(filter=only, sync_token=token) == [f"i{n}"]


def test_replicas_copy_each_other_over_mutual_tls_and_only_with_the_key(cluster, broker, tmp_path):
    tls = certificates(tmp_path / "tls")
    first = cluster.start("a", tls=tls)
    stock(first)
    broker.expire(cluster.topic)
    with pytest.raises(RefusedError, match="(?s)API key is not known.*expired its first messages"):
        cluster.start("b", key="not-the-key-of-this-cluster", tls=tls)
    assert agreed_stats(first, cluster.start("b", tls=tls)).events == 200


def test_a_replica_behind_the_expired_log_copies_a_peer_or_refuses(cluster, broker):
    first, second = cluster.start("a"), cluster.start("b")
    stock(first)
    agreed_stats(first, second)
    second.stop()
    first.feedback(event("u1", "missed"))
    first.stop()
    broker.expire(cluster.topic)
    with pytest.raises(RefusedError, match="expired messages that this replica has not read"):
        second.start()
    first.start()
    second.start()
    assert agreed_stats(first, second).events == 201


def test_a_recreated_topic_is_noticed_and_an_empty_replica_replaces_nobodys_data(cluster, broker):
    first, second = cluster.start("a"), cluster.start("b")
    stock(first)
    agreed_stats(first, second)
    second.stop()
    broker.delete(cluster.topic)
    eventually(lambda: first.metrics()["longtail_log_writable"] == 0)
    stranger = cluster.start("c")
    for n in range(30):
        stranger.feedback(event("other", f"other{n}"))

    eventually(lambda: "was recreated" in " ".join(first.stats().advice))
    assert first.stats().events == 200
    assert first.recommend("u1")
    assert first.stats().dropped_decisions == 1
    assert stranger.stats().events == 30
    with pytest.raises(RefusedError, match="(?s)does not descend.*was recreated"):
        second.start()

    first.stop()
    cluster.topic += "-again"
    first = cluster.start("a", "--new-log")
    first.feedback(event("u1", "i1"))
    assert agreed_stats(first, cluster.start("b")).events == 201


def test_one_nodes_data_moves_into_a_cluster_and_out_again(cluster, shop, tmp_path):
    shop.feedback(event("u1", "1-1", event_id="before the move"))
    shown = shop.call("Recommend", user_id="u1", count=1)
    shop.cli("backup", tmp_path / "copy")
    for name in "ac":
        cli("restore", tmp_path / "copy", "--data-dir", cluster.directory / name / "data")
    first, second = cluster.start("a"), cluster.start("b")
    assert agreed_stats(shop, first, second).events == 1801
    assert second.feedback(event("u1", "1-1", event_id="before the move")).duplicates == 1
    second.feedback({"recommendation_id": shown.recommendation_id, "reward": 1})
    assert agreed_stats(first, second, cluster.start("c")).rewarded_impressions == 1

    second.stop()
    with pytest.raises(RefusedError, match="is a replica's"):
        Server(second.directory)
    with Server(second.directory, "--new-log") as alone:
        alone.feedback(event("u1", "alone"))
        assert alone.stats().events == 1803
    with pytest.raises(RefusedError, match="holds a single node's data"):
        cluster.start("b")


@pytest.mark.parametrize(
    ("topic", "cause"),
    [({"partitions": 3}, "has 3 partitions"), ({"cleanup_policy": "compact"}, "cleanup.policy")],
)
def test_an_unsafe_topic_is_refused(cluster, broker, topic, cause):
    broker.create(cluster.topic, **topic)
    with pytest.raises(RefusedError, match=cause):
        cluster.start("a")


def test_librdkafka_settings_pass_through(cluster, tmp_path):
    settings = tmp_path / "kafka.properties"
    settings.write_text("# A comment\nsecurity.protocol = plaintext\ncompression.codec=zstd\n")
    assert stock(cluster.start("a", "--kafka-settings", settings)).accepted == 200
    settings.write_text("sasl.pasword=hunter2\n")
    with pytest.raises(RefusedError, match="sasl.pasword") as refusal:
        cluster.start("b", "--kafka-settings", settings)
    assert "hunter2" not in str(refusal.value)


def test_decisions_expire_at_the_same_place_on_replicas_with_different_room(cluster, tmp_path):
    small, large = cluster.start("a", "--decision-bytes", "1KB"), cluster.start("b")
    stock(large)
    shown = [large.call("Recommend", count=1).recommendation_id for _ in range(100)]
    for _ in range(2):  # A backup takes a snapshot, which is when room is measured.
        small.cli("backup", tmp_path / "copy")
    large.stats()
    large.feedback(*({"recommendation_id": list_id, "reward": 1} for list_id in shown))
    assert agreed_stats(small, large).rewarded_impressions < 100
