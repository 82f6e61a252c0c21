"""Brokers that limit what a replica may do, as hosted ones do."""

import random

import pytest
from confluent_kafka import admin

from tests.cluster import Broker, Cluster, agreed_stats, free_ports
from tests.harness import RefusedError, event

pytestmark = pytest.mark.xdist_group("kafka")


def settings_of(broker, topic):
    (described,) = broker.admin.describe_configs([admin.ConfigResource("topic", topic)]).values()
    return {name: entry.value for name, entry in described.result().items()}


@pytest.mark.parametrize("limit", [None, 100_000])
def test_the_largest_write_fits_the_topics_limit_and_is_one_write(cluster, broker, limit):
    if limit:
        broker.create(cluster.topic, max_message_bytes=limit, retention_ms=123_456_789)
    first, second = cluster.start("a"), cluster.start("b")
    generator = random.Random(1)
    items = [
        {"item_id": f"i{n}", "attributes": {"text": generator.randbytes(7500).hex()}}
        for n in range(1000)
    ]
    token = first.call("UpsertItems", items=items).sync_token
    assert first.call("DeleteItems", not_written_since=token).deleted == 0
    assert agreed_stats(first, second).items == 1000
    settings = settings_of(broker, cluster.topic)
    assert settings["max.message.bytes"] == str(limit or 1_048_588)
    assert settings["message.timestamp.type"] == "LogAppendTime"
    assert settings["retention.ms"] == str(123_456_789 if limit else 604_800_000)


def test_a_brokers_reason_for_refusing_a_topic_is_passed_on(cluster, broker):
    broker.create(cluster.topic + ".x")
    cluster.topic += "_x"
    with pytest.raises(RefusedError, match="collides with existing topic"):
        cluster.start("a")


@pytest.fixture(scope="module")
def guarded(java, tmp_path_factory):
    """A broker with a second port, on which callers log in and have only the rights of ACLs."""
    ports = free_ports(3)
    listeners = zip(("PLAINTEXT", "CONTROLLER", "SASL_PLAINTEXT"), ports, strict=True)
    login = "listener.name.sasl_plaintext.{}.sasl.jaas.config=org.apache.kafka.common.security.{};"
    properties = [
        "listeners=" + ",".join(f"{name}://127.0.0.1:{port}" for name, port in listeners),
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,"
        "SASL_PLAINTEXT:SASL_PLAINTEXT",
        "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256",
        login.format("plain", 'plain.PlainLoginModule required user_shop="secret"'),
        login.format("scram-sha-256", "scram.ScramLoginModule required"),
        "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users=User:ANONYMOUS",
    ]
    with Broker(tmp_path_factory.mktemp("guarded"), *properties, ports=ports[:2]) as broker:
        broker.address = f"127.0.0.1:{ports[2]}"
        yield broker


def log_in(cluster, name, mechanism, *flags):
    settings = cluster.directory / "kafka.properties"
    settings.write_text(
        f"security.protocol=sasl_plaintext\nsasl.mechanism={mechanism}\n"
        "sasl.username=shop\nsasl.password=secret\n"
    )
    return cluster.start(name, "--kafka-settings", settings, *flags)


def allow(broker, topic, *operations):
    bindings = [
        admin.AclBinding("topic", topic, "prefixed", "User:shop", "*", operation, "allow")
        for operation in operations
    ]
    for done in broker.admin.create_acls(bindings).values():
        done.result()


def test_the_documented_acls_are_enough_and_a_missing_one_is_named(guarded, tmp_path):
    with Cluster(guarded, tmp_path) as cluster:
        allow(guarded, cluster.topic, "create", "read", "write")
        with pytest.raises(RefusedError, match="DescribeConfigs"):
            log_in(cluster, "a", "PLAIN")
        allow(guarded, cluster.topic, "describe_configs")
        replicas = [log_in(cluster, name, "PLAIN") for name in "ab"]
        replicas[0].feedback(event("ann", "tea"))
        assert agreed_stats(*replicas).events == 1

        allow(guarded, older := cluster.topic[::-1], "read", "write", "describe_configs", "create")
        guarded.create(older)
        cluster.topic = older
        with pytest.raises(RefusedError, match="needs message.timestamp.type=LogAppendTime"):
            log_in(cluster, "c", "PLAIN")


def test_scram_is_refused_with_what_works_instead(guarded, tmp_path):
    credential = admin.ScramCredentialInfo(admin.ScramMechanism.SCRAM_SHA_256, 4096)
    user = admin.UserScramCredentialUpsertion("shop", credential, b"secret")
    guarded.admin.alter_user_scram_credentials([user])["shop"].result()
    with Cluster(guarded, tmp_path) as cluster:
        allow(guarded, cluster.topic, "all")
        with pytest.raises(RefusedError, match="SCRAM cannot log in.*PLAIN over TLS"):
            log_in(cluster, "a", "SCRAM-SHA-256")
