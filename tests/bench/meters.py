"""What the speed benchmarks share: meters, load, and made-up logs."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from tests.harness import BIN, DATA, Server, cli_json

TAOBAO = DATA / "taobao" / "train.csv.gz"
TAOBAO_USERS = DATA / "taobao" / "test.csv.gz"


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def seconds(work):
    start = time.monotonic()
    work()
    return time.monotonic() - start


@contextmanager
def fresh_server(*flags):
    with tempfile.TemporaryDirectory() as directory, Server(directory, *flags) as server:
        yield server


def load(server, *flags, duration=5):
    """The result of `longtail bench`, with the server's CPU time for each call in `cpu_us`."""
    before = cpu_seconds(server.process)
    result = cli_json("bench", *flags, "--server", server.address, "--seconds", duration)
    assert not result["failures"], result
    calls = result["calls"] + result["feedback"]["calls"]
    return result | {"cpu_us": 1e6 * (cpu_seconds(server.process) - before) / calls}


class EmptyServer:
    """A gRPC server whose Recommend does nothing."""

    def __enter__(self):
        self.process = subprocess.Popen(
            BIN / "bench-empty-server", stdout=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().strip()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


def made_up_log(users, items, events):
    """Every user and item occurs. Users keep mostly to 3 aisles of 500 items, with long tails."""
    generator = np.random.default_rng(1)
    aisles = items // 500
    user = np.concatenate([np.arange(users), generator.integers(users, size=events - users)])
    aisle = generator.integers(aisles, size=(users, 3))[user, generator.integers(3, size=events)]
    strays = generator.random(events) < 0.2
    aisle[strays] = (aisles * generator.random(strays.sum()) ** 3).astype(int)
    rank = (500 * generator.random(events) ** 3).astype(int)
    item = rank * aisles + aisle
    item[generator.choice(events, items, replace=False)] = np.arange(items)
    behavior = np.where(generator.random(events) < 0.1, "purchase", "view")
    times = 1_700_000_000 + np.sort(generator.integers(30 * 86_400, size=events))
    log = pd.DataFrame({"user_id": user, "item_id": item, "behavior": behavior})
    return log.sample(frac=1, random_state=1).assign(time=times)


def against_empty(server, *flags):
    """Prints the median of three turns each, with 32 callers. Returns the calls a second."""
    with EmptyServer() as empty:
        turns = [
            (
                load(empty, TAOBAO_USERS, "--callers", 32, duration=3),
                load(server, *flags, "--callers", 32),
            )
            for _ in range(3)
        ]
    floor, cost = np.median([[turn["cpu_us"] for turn in pair] for pair in turns], axis=0)
    peak = np.median([own["calls_per_second"] for _, own in turns])
    assert server.stats().dropped_decisions == 0
    print(
        f"Recommend: {cost:.0f} µs, {cost / floor:.1f} times the empty call's {floor:.1f}; "
        f"{peak:.0f} a second"
    )
    return peak
