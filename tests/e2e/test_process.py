import itertools
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.harness import BIN, Server, cli, event


def start_failure(*flags):
    done = subprocess.run([BIN / "longtail-server", *flags], capture_output=True, text=True)
    assert done.returncode != 0
    return done.stderr


@pytest.mark.parametrize("kill", [True, False])
def test_acknowledged_events_survive_a_stop_under_load_and_count_once(server, kill):
    acknowledged = []

    def send(writer):
        for n in itertools.count():
            sent = event(f"u{writer}", f"i{n}", event_id=f"{writer}-{n}")
            try:
                server.feedback(sent)
            except grpc.RpcError:
                return
            acknowledged.append(sent)
            if len(acknowledged) >= 300:
                (server.process.kill if kill else server.process.terminate)()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(4)))
    assert server.stop() == (-9 if kill else 0)
    server.start()
    assert 0 <= server.stats().events - len(acknowledged) <= 4
    assert server.feedback(*acknowledged).duplicates == len(acknowledged)


def test_a_restart_keeps_the_model_and_the_decisions(shop):
    shown = shop.call("Recommend", user_id="u1", count=1)
    before = shop.recommend("u4", policy="greedy", dry_run=True)
    shop.restart()
    assert shop.recommend("u4", policy="greedy", dry_run=True) == before
    shop.feedback({"recommendation_id": shown.recommendation_id, "reward": 1})
    assert shop.stats().rewarded_impressions == 1


def test_a_second_server_is_refused_the_directory_and_the_ports(server, tmp_path):
    free = ["--listen", "127.0.0.1:0"]
    other = ["--data-dir", tmp_path / "other"]
    assert "in use by another" in start_failure("--data-dir", tmp_path / "data", *free)
    assert f"cannot listen on {server.address}" in start_failure(*other, "--listen", server.address)
    assert f"cannot listen on {server.http}" in start_failure(*other, *free, "--http", server.http)


def test_settings_come_from_a_file_and_a_mistyped_one_is_named(tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text('log-format = "json"\n')
    with Server(tmp_path, "--config", settings) as server:
        assert {json.loads(line)["level"] for line in server.log.read_text().splitlines()} == {
            "info"
        }
    settings.write_text("treads = 2\n")
    assert "treads" in start_failure("--config", settings)


def test_the_command_says_when_no_server_answers(tmp_path):
    with Server(tmp_path) as server:
        address = server.address
    failure = cli("stats", "--server", address, "--timeout", 0.3, status=1)
    assert f"the server at {address} is unavailable" in failure.stderr


def test_one_call_commands(shop):
    assert len(shop.cli_json("recommend", "u1", "--count", 3, "--context", "hour=3")["items"]) == 3
    assert shop.cli_json("feedback", "u1", "1-1", "cart")["accepted"] == 1
    assert "stare" in shop.cli("feedback", "u1", "1-1", "stare", status=1).stderr
    assert shop.cli_json("scenario", "home", "--budget", 0.1)["settings"]["budget"] == 0.1
    shop.cli("scenario", "home", "--allow-repeats")
    assert shop.cli_json("scenario", "home")["settings"]["allow_repeats"]
    assert not shop.cli_json("scenario", "home", "--no-repeats")["settings"]["allow_repeats"]
    assert shop.cli_json("stats")["events"] == 1801
    assert "trained" in shop.cli("train").stdout


def test_bench_keeps_a_rate_in_a_shop_that_it_makes_up_and_deletes(server):
    result = server.cli_json("bench", "--items", 200, "--rate", 400, "--seconds", 1)
    assert 300 < result["calls"] + result["feedback"]["calls"] < 500
    assert result["feedback"]["calls"] > 0
    assert result["failures"] == {}
    assert server.call("ListTenants").tenants == []


def test_bench_sends_a_real_tenant_no_events_unless_asked(shop):
    calls = shop.cli_json("bench", "--seconds", 0.2)["calls"]
    stats = shop.stats()
    assert (stats.events, stats.scenarios[0].scenario) == (1800, "bench")
    assert stats.scenarios[0].decisions == calls + 1
    sent = shop.cli_json("bench", "--seconds", 0.2, "--feedback", 1, "--batch", 5)["feedback"]
    assert shop.stats().events == 1800 + 5 * sent["calls"]


def test_the_demo_learns(server):
    output = server.cli("demo", "--json", "--rounds", 12000).stdout
    rows = [json.loads(line) for line in output.splitlines()]
    before = [row for row in rows if row["policy"] == "trending"][-1]
    assert rows[-1]["click_rate"] > before["click_rate"]
    assert rows[-1]["gini"] < before["gini"] - 0.1
    assert rows[-1]["coverage"] > 2 * before["coverage"]
    assert server.stats().events == 0
