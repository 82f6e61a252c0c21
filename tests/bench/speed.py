"""The figures of docs/performance.md."""

import os
import re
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


def main(server):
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, Server(directory) as running:
        main(running)
