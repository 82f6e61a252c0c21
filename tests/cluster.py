"""A real broker, replicas and balancer on loopback. Tests and benchmarks share them."""

import socket
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from tests.harness import ROOT, Caller, Server, eventually

SCRIPT = ROOT / "deploy" / "cluster"
KEY = "a-key-that-all-replicas-share"


def free_ports(count):
    with ExitStack() as sockets:
        bound = [
            sockets.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [held.getsockname()[1] for held in bound]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    def __init__(self, directory, *properties, ports=None, wait=True):
        self.directory = Path(directory)
        self.properties = properties
        self.ports = ports or free_ports(2)
        self.address = f"127.0.0.1:{self.ports[0]}"
        self.settings = {"bootstrap.servers": self.address, "log_level": 0}
        subprocess.run([SCRIPT, "fetch"], check=True)
        self.start(wait)

    def start(self, wait=True):
        self.directory.mkdir(exist_ok=True)
        with (self.directory / "broker.log").open("w") as output:
            command = [SCRIPT, "kafka", self.directory, *map(str, self.ports), *self.properties]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        if wait:
            self.wait()

    def wait(self):
        log = self.directory / "broker.log"
        eventually(lambda: self.process.poll() is not None or "Server started" in log.read_text())
        assert self.process.poll() is None, log.read_text()
        self.admin = AdminClient(self.settings)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def create(self, topic, partitions=1, **config):
        config = {name.replace("_", "."): value for name, value in config.items()}
        self.admin.create_topics([NewTopic(topic, partitions, 1, config=config)])[topic].result()

    def delete(self, topic):
        self.admin.delete_topics([topic])[topic].result()
        eventually(lambda: topic not in self.admin.list_topics(timeout=10).topics)

    def expire(self, topic):
        """Drops every message, as retention would."""
        for done in self.admin.delete_records([TopicPartition(topic, 0, -1)]).values():
            done.result()

    def send(self, topic, messages):
        producer = Producer(self.settings | {"sticky.partitioning.linger.ms": 0})
        for message in messages:
            producer.produce(topic, message)
        assert producer.flush(30) == 0

    def read(self, topic, count):
        consumer = Consumer(self.settings | {"group.id": "reader"})
        consumer.assign([TopicPartition(topic, 0, 0)])
        try:
            messages = consumer.consume(count, 30)
        finally:
            consumer.close()
        for message in messages:
            if message.error():
                raise KafkaException(message.error())
        return [message.value() for message in messages]


class Brokers(ExitStack):
    """Three brokers, each of which is a controller too."""

    def __init__(self, directory):
        super().__init__()
        ports = free_ports(6)
        voters = ",".join(f"{n}@127.0.0.1:{ports[3 + n]}" for n in range(3))
        self.each = []
        for n in range(3):
            properties = [f"node.id={n}", f"controller.quorum.voters={voters}"]
            broker = Broker(directory / f"broker{n}", *properties, ports=ports[n::3], wait=False)
            self.each.append(self.enter_context(broker))
        for broker in self.each:
            broker.wait()
        self.address = ",".join(broker.address for broker in self.each)

    def partition(self, topic, asking):
        """A topic's one partition as a broker knows it, through a client that has met no other."""
        return AdminClient(asking.settings).list_topics(topic, 10).topics[topic].partitions[0]


class Cluster(ExitStack):
    """Replicas on a topic of their own. Each keeps its ports when it restarts."""

    def __init__(self, broker, directory):
        super().__init__()
        self.broker = broker
        self.directory = Path(directory)
        self.topic = f"log-{uuid.uuid4().hex[:8]}"
        self.ports = dict(zip("abcd", zip(*[iter(free_ports(8))] * 2, strict=True), strict=True))

    def start(self, name, *flags, key=KEY, **options):
        """Starts replica a, b, c or d."""
        flags = ("--kafka-brokers", self.broker.address, "--kafka-topic", self.topic, *flags)
        if "--drain-seconds" not in flags:
            flags += ("--drain-seconds", "0")
        replica = Server(self.directory / name, *flags, key=key, ports=self.ports[name], **options)
        self.callback(replica.stop, kill=True)
        return replica

    def balance(self):
        """Starts HAProxy in front of all four places, and returns a caller of it."""
        ports = free_ports(2)
        places = [f"{grpc}:{http}" for grpc, http in self.ports.values()]
        command = [SCRIPT, "balancer", *map(str, ports), *places]
        balancer = self.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self.callback(balancer.kill)
        eventually(lambda: listens(ports[0]))
        caller = Caller(f"127.0.0.1:{ports[0]}", KEY)
        self.callback(caller.channel.close)
        return caller


def agreed_stats(*replicas, **fields):
    """Checks that the replicas' facts are the same at the same offset, and returns their stats."""

    def at_one_offset():
        stats = [replica.stats(digest=True, **fields) for replica in replicas]
        return len({own.log_offset for own in stats}) == 1 and stats

    stats = eventually(at_one_offset)
    assert len({own.facts_digest for own in stats}) == 1
    assert stats[0].facts_digest
    return stats[0]
