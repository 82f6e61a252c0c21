"""Replicas on three real brokers, of which the log's leader is killed or frozen under load."""

import signal
import time

import pytest

from tests.cluster import Brokers, Cluster, agreed_stats
from tests.harness import event, eventually
from tests.shoppers import insist, shopping, stock

pytestmark = pytest.mark.xdist_group("kafka")


def test_writes_resume_when_the_leader_is_killed_or_frozen(java, tmp_path, long):
    with Brokers(tmp_path) as brokers, Cluster(brokers, tmp_path) as cluster:
        replicas = [cluster.start(name) for name in "abc"]
        balancer = cluster.balance()
        stock(balancer)
        agreed_stats(*replicas)
        faults = ["kill", "freeze"] * (20 if long else 1)

        def partition(asking):
            return brokers.partition(cluster.topic, asking)

        def probe(replica, name):
            insist(lambda: replica.feedback(event(name, "i1", event_id=name)))

        with shopping(balancer) as shoppers:
            for number, fault in enumerate(faults):
                eventually(lambda: all(len(partition(own).isrs) == 3 for own in brokers.each))
                shoppers.go_on(20)
                leader = partition(brokers.each[0]).leader
                victim, witness = brokers.each[leader], brokers.each[leader - 1]
                victim.kill() if fault == "kill" else victim.process.send_signal(signal.SIGSTOP)
                eventually(lambda gone=leader, ask=witness: partition(ask).leader not in (gone, -1))
                elected = time.monotonic()
                for place, replica in enumerate(replicas):
                    probe(replica, f"probe-{number}-{place}")
                print(f"{fault}: all wrote {time.monotonic() - elected:.1f} s after the election")
                shoppers.go_on(20)
                victim.start() if fault == "kill" else victim.process.send_signal(signal.SIGCONT)

        assert shoppers.failed_lists == []
        stats = agreed_stats(*replicas)
        assert stats.events == 200 + len(shoppers.clicks) + 3 * len(faults)
        for start in range(0, len(shoppers.clicks), 10_000):
            again = shoppers.clicks[start : start + 10_000]
            assert insist(lambda again=again: balancer.feedback(*again)).duplicates == len(again)
