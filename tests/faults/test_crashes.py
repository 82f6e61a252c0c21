import contextlib
import errno
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.faults.disk import FaultyDisk, Ledger
from tests.harness import BIN, RefusedError, Server, event, eventually


def keep_busy(server, ledger, stop, folder):
    """Yields work for threads: writes, lists with clicks, training, snapshots and an import."""

    def repeat(step):
        with contextlib.suppress(grpc.RpcError):
            while not stop.is_set():
                step()

    def shop():
        shown = server.call("Recommend", user_id="shopper")
        for item in shown.items[:1]:
            server.feedback(event("", item.item_id, recommendation_id=shown.recommendation_id))

    def command(*words):
        words = [BIN / "longtail", *words, "--server", server.address]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and not stop.wait(0.01):
                pass
            run.kill()

    yield lambda: repeat(lambda: ledger.send(server))
    yield lambda: repeat(lambda: ledger.send(server, 20))
    yield lambda: repeat(shop)
    yield lambda: repeat(lambda: server.call("Train"))
    yield lambda: repeat(lambda: command("backup", folder / "copy"))
    yield lambda: command("import", "events", folder / "events.csv")


def test_kills_and_power_cuts_under_load_lose_nothing_acknowledged(tmp_path, long):
    generator = random.Random(1)
    rows = (f"u{n % 300},i{generator.randrange(200)}\n" for n in range(20_000))
    (tmp_path / "events.csv").write_text("user_id,item_id\n" + "".join(rows))
    disk, ledger = FaultyDisk(tmp_path), Ledger()
    with disk.serve() as server:
        for _ in range(500 if long else 10):
            stop, checked = threading.Event(), len(ledger.acknowledged)
            with ThreadPoolExecutor(6) as pool:
                runs = [pool.submit(work) for work in keep_busy(server, ledger, stop, tmp_path)]
                time.sleep(generator.uniform(0.01, 0.25))
                server.process.kill()
                stop.set()
            for run in runs:
                run.result()
            server.stop(kill=True)
            if generator.random() < 0.5:
                disk.cut_power()
            server.start()
            ledger.check(server, checked)
        ledger.check(server)
        assert ledger.acknowledged
        imported = server.cli_json("import", "events", tmp_path / "events.csv")
        assert imported["accepted"] + imported["duplicates"] == 20_000
        assert len(server.cli("export", "events").stdout.split('"user_id":"u')) == 20_001
        print(f"{len(ledger.acknowledged)} of {ledger.sent} events were acknowledged")


def write_across_a_snapshot(server, ledger):
    for _ in range(3):
        ledger.send(server)
        server.recommend("w0", tenant="ledger")
    backup = [BIN / "longtail", "backup", server.directory / "copy", "--server", server.address]
    subprocess.run(backup, capture_output=True, check=False)
    for _ in range(3):
        ledger.send(server)
        server.recommend("w0", tenant="ledger")


@pytest.mark.parametrize("error", [errno.EIO, errno.ENOSPC])
def test_each_write_and_sync_can_fail(tmp_path, long, error):
    disk = FaultyDisk(tmp_path / "count")
    with disk.serve() as server:
        write_across_a_snapshot(server, Ledger())
        operations = disk.operations()
    assert operations > 50
    print(f"{operations} writes and syncs, from the first start on")

    for failing in range(1, operations + 1, 1 if long else 11):
        disk, ledger = FaultyDisk(tmp_path / str(failing)), Ledger()
        disk.fail(failing, 1, error)
        with contextlib.suppress(RefusedError):
            server = disk.serve()
            write_across_a_snapshot(server, ledger)
            assert server.stop(kill=True) == -9
            disk.cut_power()
        with Server(disk.directory) as server:
            ledger.check(server)
            assert ledger.send(server)


def test_a_full_disk_stops_only_writes_and_only_until_there_is_room(tmp_path):
    disk, ledger = FaultyDisk(tmp_path), Ledger()
    with disk.serve() as server:
        assert ledger.send(server, 100)
        for _ in range(2):
            disk.fail()
            with pytest.raises(grpc.RpcError, match="(?s)UNAVAILABLE.*No space left"):
                server.feedback(event("ann", "tea"))
            assert not ledger.send(server)
            assert len(server.recommend("w1", tenant="ledger")) == 10
            assert server.metrics()["longtail_log_writable"] == 0
            disk.mend()
            eventually(lambda: ledger.send(server))
        server.stop(kill=True)
        disk.cut_power()
        server.start()
        ledger.check(server)
