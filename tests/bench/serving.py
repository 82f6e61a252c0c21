"""What calls cost on `taobao`, beside a server that does nothing."""

import json
import re
import statistics
import subprocess
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import longtail
from tests.bench.meters import (
    TAOBAO,
    TAOBAO_USERS,
    against_empty,
    cpu_seconds,
    fresh_server,
    load,
    seconds,
)
from tests.harness import cli, event

WRK_SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
users = {%s}
request = function()
  local user = users[math.random(#users)]
  return wrk.format(nil, nil, nil, '{"scenario":"bench","user_id":"' .. user .. '"}')
end
"""


@contextmanager
def repeating(work, pause):
    stop = threading.Event()

    def repeat():
        while not stop.wait(pause):
            work()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(repeat)
        try:
            yield
        finally:
            stop.set()
    running.result()


def http_cpu_us(server):
    users = ",".join(f'"{user.user_id}"' for user in server.call("ListUsers").users)
    script = server.directory / "users.lua"
    script.write_text(WRK_SCRIPT % users)
    before = cpu_seconds(server.process)
    command = ["wrk", "-t1", "-c32", "-d5", "-s", script, f"http://{server.http}/v1/recommend"]
    report = subprocess.check_output(command, text=True)
    assert "Non-2xx" not in report
    return (
        1e6 * (cpu_seconds(server.process) - before) / int(re.search(r"(\d+) requests", report)[1])
    )


def poll_as_the_dashboard_does(server):
    for call in ("list-tenants", "get-stats"):
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"http://{server.http}/v1/{call}", b"{}", headers)
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


def train_afresh(server):
    server.feedback(event("trainer", "1"))
    server.call("Train")


def latency(server, rate):
    """Each figure is the median of five runs, which take turns."""
    occasions = {
        "alone": (lambda: None, 60),
        "with a dashboard open": (lambda: poll_as_the_dashboard_does(server), 1),
        "while training afresh, and so taking snapshots": (lambda: train_afresh(server), 0.01),
    }
    runs = {name: [] for name in occasions}
    for _ in range(5):
        for name, occasion in occasions.items():
            with repeating(*occasion):
                runs[name].append(load(server, "--rate", rate, duration=3))
            time.sleep(1)
    for name, results in runs.items():
        p50, p99 = (statistics.median(run[key] for run in results) for key in ("p50_ms", "p99_ms"))
        each = ", ".join(f"{run['p99_ms']:.2f}" for run in results)
        print(f"{rate:.0f} a second, {name}: p50 {p50:.2f} ms, p99 {p99:.2f} ms ({each})")


def idling(server):
    after_idling = []
    for user in range(10):
        time.sleep(2)
        after_idling.append(seconds(lambda user=user: server.recommend(str(user))))
    print(f"after 2 idle seconds, from Python: at most {1000 * max(after_idling):.2f} ms")


def page_token(server, page):
    token = ""
    for _ in range(page - 1):
        token = server.call("Recommend", scenario="bench", page_token=token).next_page_token
    return token


def variations(server):
    ids = [str(n) for n in range(1, 10_001)]
    for name, request in {
        "similar_to": {"similar_to": ["4"]},
        "explain": {"explain": True},
        "count 100": {"count": 100},
        "count 1,000": {"count": 1000},
        "1,000 candidates": {"candidate_ids": ids[:1000]},
        "10,000 candidates": {"candidate_ids": ids},
        "8 context values": {"context": {f"c{n}": n for n in range(8)}, "scenario": "context"},
        "page 10": {"page_token": page_token(server, 10)},
        "page 100": {"page_token": page_token(server, 100)},
    }.items():
        result = load(server, "--request", json.dumps(request), duration=2)
        print(f"{name}: {result['cpu_us']:.0f} µs")


def extremes(server):
    def median_us(call):
        return 1e6 * statistics.median(seconds(call) for _ in range(500))

    with longtail.Client(server.address) as client:
        print(f"from the Python client: {median_us(lambda: client.recommend('1')):.0f} µs")
        for start in range(0, 100_000, 10_000):
            server.feedback(
                *(event("heavy", str(n % 11_000)) for n in range(start, start + 10_000))
            )
        everyone = [event(user.user_id, "everywhere") for user in server.call("ListUsers").users]
        for start in range(0, len(everyone), 10_000):
            server.feedback(*everyone[start : start + 10_000])
        print(f"training with those two extremes: {seconds(lambda: server.call('Train')):.1f} s")
        print(f"a user with 100,000 events: {median_us(lambda: client.recommend('heavy')):.0f} µs")
        around = median_us(lambda: client.recommend("1", similar_to=["everywhere"]))
        print(f"around an item that everyone touched: {around:.0f} µs")


def writes(server):
    for name, flags in {
        "single calls, 64 at a time": ["--callers", 64],
        "batches of 1,000, 4 at a time": ["--callers", 4, "--batch", 1000],
    }.items():
        result = load(server, "--feedback", 1, *flags)
        print(f"Feedback in {name}: {result['events_per_second']:.0f} events a second")


def main():
    with fresh_server() as server:
        imported = seconds(lambda: server.cli("import", "events", TAOBAO))
        trained = seconds(lambda: server.cli("train"))
        print(f"import {imported:.1f} s, and fully trained {imported + trained:.1f} s")
        time.sleep(3)
        peak = against_empty(server, TAOBAO_USERS)
        grpc = load(server, "--callers", 32)["cpu_us"]
        http = http_cpu_us(server)
        print(f"HTTP {http:.0f} µs, gRPC {grpc:.0f} µs: {http / grpc:.2f} times")
        print(f"resident: {server.megabytes('VmRSS'):.0f} MB")
        for share in (2, 8):
            latency(server, peak / share)
        idling(server)
        variations(server)
        for command in (["export", "events"], ["backup"]):
            took = seconds(lambda command=command: server.cli(*command, server.directory / "out"))
            print(f"{' '.join(command)}: {took:.1f} s")
        extremes(server)
    with fresh_server() as server:
        server.cli("import", "events", TAOBAO)
        server.cli("train")
        server.stop()
        print(f"restart: {seconds(server.start):.1f} s")
        writes(server)
    judged = ["eval", "ranking", "--train", TAOBAO, "--test", TAOBAO_USERS, "--models", "default"]
    print(f"eval ranking: {seconds(lambda: cli(*judged)):.1f} s")
