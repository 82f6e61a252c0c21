"""A disk that fails on demand, and a ledger of what a server has acknowledged."""

import errno
import mmap
import os
import struct
import threading

import grpc

from tests.harness import BIN, Server, event

FOREVER = 2**62


class FaultyDisk:
    def __init__(self, directory):
        directory.mkdir(exist_ok=True)
        self.directory = directory
        self.data = directory / "data"
        with open(f"{self.data}.plan", "w+b") as plan:
            plan.truncate(32)
            self.plan = memoryview(mmap.mmap(plan.fileno(), 32)).cast("q")

    def serve(self, *flags):
        preload = {"LD_PRELOAD": str(BIN / "faulty-disk.so"), "FAULTY_DIR": str(self.data)}
        return Server(self.directory, *flags, variables=preload)

    def operations(self):
        return self.plan[0]

    def fail(self, first=1, count=FOREVER, error=errno.ENOSPC):
        """Fails `count` writes and syncs, from the `first` one after now."""
        self.plan[3] = error
        self.plan[1] = self.operations() + first
        self.plan[2] = self.plan[1] + count - 1

    def mend(self):
        self.plan[2] = 0

    def cut_power(self):
        """With the server dead, drops whatever it had not synced."""
        synced = dict(struct.iter_unpack("qq", self.data.with_suffix(".synced").read_bytes()))
        for path in filter(os.path.isfile, self.data.rglob("*")):
            os.truncate(path, min(path.stat().st_size, synced.get(path.stat().st_ino, 0)))


class Ledger:
    """Each event is a user's only one, so a history shows how often it was counted."""

    def __init__(self):
        self.sent = 0
        self.acknowledged = []
        self.lock = threading.Lock()

    def send(self, server, count=1):
        """Returns whether the server acknowledged them."""
        with self.lock:
            numbers = range(self.sent, self.sent + count)
            self.sent += count
        events = [event(f"w{n}", f"i{n % 50}", event_id=str(n)) for n in numbers]
        try:
            assert server.feedback(*events, tenant="ledger").accepted == count
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
                raise
            return False
        self.acknowledged += events
        return True

    def check(self, server, since=0):
        """Acknowledged events are there once, and others at most once."""
        stats = server.stats(tenant="ledger")
        assert len(self.acknowledged) <= stats.events == stats.users <= self.sent
        for first in range(since, len(self.acknowledged), 5000):
            events = self.acknowledged[first : first + 5000]
            assert server.feedback(*events, tenant="ledger").duplicates == len(events)
            ids = [sent["user_id"] for sent in events]
            assert len(server.call("GetUsers", tenant="ledger", user_ids=ids).users) == len(ids)
