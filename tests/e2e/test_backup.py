import itertools
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.disk import FaultyDisk
from tests.harness import Server, cli, event


def test_a_restored_server_has_the_facts_the_model_and_every_tenant(shop, tmp_path):
    shop.feedback(event("ann", "tea"), tenant="other")
    shop.recommend("u1")
    assert shop.cli_json("backup", tmp_path / "copy")["bytes"] == (tmp_path / "copy").stat().st_size
    assert (tmp_path / "copy").stat().st_mode & 0o077 == 0
    cli("restore", tmp_path / "copy", "--data-dir", tmp_path / "new" / "data")
    with Server(tmp_path / "new") as restored:
        for tenant in ("default", "other"):
            digests = {s.stats(tenant=tenant, digest=True).facts_digest for s in (shop, restored)}
            assert len(digests) == 1
        request = {"policy": "greedy", "dry_run": True}
        assert restored.recommend("u4", **request) == shop.recommend("u4", **request)
        restored.feedback(event("u1", "1-1"))
        assert restored.stats(digest=True).facts_digest not in digests
        restored.restart(kill=True)
        assert restored.stats().events == 1801


def test_a_backup_under_load_holds_a_prefix_of_the_writes(server, tmp_path):
    sent = []
    stop = threading.Event()

    def write():
        for n in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            server.feedback(written := event("ann", f"i{n}", event_id=str(n)))
            sent.append(written)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        server.cli("stats")
        before = len(sent)
        server.cli("backup", tmp_path / "copy")
        stop.set()
        writing.result()
    cli("restore", tmp_path / "copy", "--data-dir", tmp_path / "new" / "data")
    with Server(tmp_path / "new") as restored:
        held = restored.stats().events
        assert held >= before
        assert restored.feedback(*sent[:held]).duplicates == held


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:-3],
        lambda data: data[: len(data) // 2],
        lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
        lambda _: b"user_id,item_id\n",
    ],
)
def test_a_damaged_backup_is_refused_and_leaves_nothing(shop, tmp_path, spoil):
    copy = tmp_path / "copy"
    shop.cli("backup", copy)
    copy.write_bytes(spoil(copy.read_bytes()))
    assert (
        "is not a backup" in cli("restore", copy, "--data-dir", tmp_path / "new", status=1).stderr
    )
    assert list((tmp_path / "new").iterdir()) == []


def test_neither_command_replaces_good_data(server, tmp_path):
    copy = tmp_path / "copy"
    server.cli("backup", copy)
    whole = copy.read_bytes()
    refusal = cli("restore", copy, "--data-dir", server.directory / "data", status=1)
    assert "already holds" in refusal.stderr
    server.stop()
    server.cli("backup", copy, status=1)
    assert copy.read_bytes() == whole


@pytest.mark.parametrize("old", ["whole", "half removed", "gone"])
def test_a_start_finishes_a_change_of_database_that_a_kill_cut_short(tmp_path, old):
    for name in ("old", "new"):
        with Server(tmp_path / name) as server:
            server.feedback(event("ann", name))
    data = tmp_path / "old" / "data"
    (tmp_path / "new" / "data" / "store").rename(data / "adopted")
    if old == "half removed":
        (data / "store" / "CURRENT").unlink()
    if old == "gone":
        shutil.rmtree(data / "store")
    with Server(tmp_path / "old") as server:
        assert server.recommend() == ["new"]
    assert [path.name for path in data.iterdir()] == ["store"]


def test_a_restore_over_a_database_needs_only_plain_renames(server, tmp_path):
    server.feedback(event("ann", "kept"))
    server.cli("backup", tmp_path / "copy")
    server.feedback(event("ann", "undone"))
    server.stop()
    (tmp_path / "copy").rename(tmp_path / "data" / "restore.backup")
    with FaultyDisk(tmp_path).serve() as restored:  # Like NFS, it cannot exchange two names.
        assert restored.recommend() == ["kept"]
    server.start()
