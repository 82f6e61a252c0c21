"""The figures of docs/performance.md."""

import os
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

from tests.harness import DATA, Server


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def timed(name, work):
    start = time.monotonic()
    work()
    print(f"{name}: {time.monotonic() - start:.1f} s", flush=True)


def taobao(server):
    timed("import taobao", lambda: server.cli("import", "events", DATA / "taobao/train.csv.gz"))
    timed("train", lambda: server.cli("train"))
    for callers in (1, 8, 32):
        before = cpu_seconds(server)
        result = server.cli_json("bench", DATA / "taobao/test.csv.gz", "--callers", callers)
        dropped = server.stats().dropped_decisions
        each = (cpu_seconds(server) - before) / result["calls"]
        print(
            f"{callers} callers: {result['calls_per_second']:.0f} calls/s, "
            f"p50 {result['p50_ms']:.2f} ms, p99 {result['p99_ms']:.2f} ms, "
            f"{each * 1e6:.0f} µs of server CPU a call, or {1 / each:.0f} calls/s a core, "
            f"{dropped} decisions dropped"
        )
    memory = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
    print(f"resident: {int(memory[1]) / 1024:.0f} MB")
    server.stop()
    timed("restart", server.start)


def filters(server):
    items = (f"{n},shelf-{n % 1000},{n % 997}\n" for n in range(1_000_000))
    server.cli("import", "items", "-", stdin="item_id,shelf,price\n" + "".join(items))
    generator = random.Random(1)
    events = (f"{n // 10},{generator.randrange(1_000_000)}\n" for n in range(100_000))
    server.cli("import", "events", "-", stdin="user_id,item_id\n" + "".join(events))
    server.cli("train")
    for name, condition in {
        "no filter": None,
        "0.1% by equals": {"equals": {"attribute": "shelf", "value": "shelf-7"}},
        "0.1% by range": {"range": {"attribute": "price", "min": 7, "below": 8}},
        "50% by range": {"range": {"attribute": "price", "below": 500}},
    }.items():
        times = []
        for user in range(300):
            start = time.monotonic()
            assert len(server.recommend(str(user), filter=condition)) == 10
            times.append(time.monotonic() - start)
        print(f"a million items, {name}: {statistics.median(times) * 1000:.2f} ms")


if __name__ == "__main__":
    for part in (taobao, filters):
        with tempfile.TemporaryDirectory() as directory, Server(directory) as running:
            part(running)
