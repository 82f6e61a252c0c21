"""Three replicas behind HAProxy, on one broker: the figures of docs/deployment.md."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.bench.meters import TAOBAO, fresh_server, load, seconds
from tests.cluster import Broker, Cluster, agreed_stats
from tests.harness import event


@contextmanager
def three_replicas():
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder, "broker")) as broker,
        Cluster(broker, folder) as cluster,
    ):
        replicas = [cluster.start(name, key=None) for name in "abc"]
        yield cluster, replicas, cluster.balance()


def visibility(replicas, balancer, rate):
    """From sending an event to one replica until both others have answered with it folded."""

    def delay(n):
        writer, *readers = replicas[n % 3 :] + replicas[: n % 3]
        start = time.monotonic()
        token = writer.feedback(event(str(n), "1")).sync_token
        for reader in readers:
            reader.recommend(str(n), sync_token=token, dry_run=True)
        return time.monotonic() - start

    delays = []
    with ThreadPoolExecutor(1) as pool:
        flags = ["--rate", rate, "--feedback", 0.1, "--seconds", 20]
        background = pool.submit(balancer.cli_json, "bench", *flags)
        while not background.done():
            delays.append(delay(len(delays)))
            time.sleep(0.01)
    p50, p99 = 1000 * np.quantile(delays, [0.5, 0.99])
    failures = background.result()["failures"]
    print(
        f"{len(delays)} events under {rate} calls a second: "
        f"p50 {p50:.1f} ms, p99 {p99:.1f} ms; {failures=}"
    )


def topic_bytes(cluster):
    return sum(
        path.stat().st_size
        for path in cluster.broker.directory.glob(f"data/{cluster.topic}-0/*.log")
    )


def fold_rate(cluster, writer, reader, name, *flags):
    """How fast a replica that was away folds what it missed, with nothing else to do."""
    reader.restart()
    reader.stop()
    idle_start = seconds(reader.start)
    reader.stop()
    before = topic_bytes(cluster)
    result = load(writer, *flags, duration=20)
    count = result["calls"] + result["events_per_second"] * 20
    writer.stop()
    rate = count / (seconds(reader.start) - idle_start)
    print(
        f"a fold takes {rate:.0f} {name} a second, "
        f"of {(topic_bytes(cluster) - before) / count:.0f} bytes each in Kafka"
    )
    writer.start()


def main():
    with three_replicas() as (cluster, replicas, balancer):
        print(f"import: {seconds(lambda: balancer.cli('import', 'events', TAOBAO)):.0f} s")
        for replica in replicas:
            replica.call("Train")
        time.sleep(5)
        visibility(replicas, balancer, 1000)
        print(f"the same digest at offset {agreed_stats(*replicas).log_offset}")
        replicas.pop().stop()
        print(
            f"a new replica is ready in "
            f"{seconds(lambda: cluster.start('d', key=None).stop(kill=True)):.1f} s"
        )
        fold_rate(cluster, *replicas, "lists", "--callers", 32)
        fold_rate(cluster, *replicas, "events", "--feedback", 1, "--batch", 1000, "--callers", 4)


def shop():
    def play(name, caller):
        flags = ["--policies", "longtail", "--rounds", 30_000, "--seeds", 8, "--threads", 4]
        print(name, caller.cli("simulate", "shop", *flags).stdout, sep="\n")

    with fresh_server() as server:
        play("one node", server)
    with three_replicas() as (_, _, balancer):
        play("three replicas", balancer)
