import json
import random
import shutil
from pathlib import Path

import grpc

from tests.harness import RefusedError, Server, event

FIXTURES = Path(__file__).parent / "formats"


def flip(path, generator):
    data = bytearray(path.read_bytes())
    data[generator.randrange(len(data))] ^= 1 << generator.randrange(8)
    path.write_bytes(data)


def cut(path, generator):
    path.write_bytes(path.read_bytes()[: generator.randrange(path.stat().st_size)])


def remove(path, _):
    path.unlink()


def test_a_damaged_file_is_harmless_or_is_reported(shop, tmp_path, long):
    first = event("u1", "1-1", event_id="in the snapshot")
    shop.feedback(first)
    shop.recommend("u1")
    shop.restart()
    for n in range(20):
        shop.feedback(event(f"u{n}", "1-1"))
    facts = shop.stats(digest=True).facts_digest
    shop.stop(kill=True)
    whole = shop.directory / "data"
    names = sorted(path.name for path in (whole / "store").iterdir() if path.stat().st_size)

    generator = random.Random(1)
    outcomes = {"whole": 0, "refused": 0}
    for name in names:
        for spoil in [flip, cut] * (10 if long else 1) + [remove]:
            shutil.rmtree(tmp_path / "copy", ignore_errors=True)
            shutil.copytree(whole, tmp_path / "copy" / "data")
            spoil(tmp_path / "copy" / "data" / "store" / name, generator)
            try:
                server = Server(tmp_path / "copy")
            except RefusedError as error:
                refusal = str(error)
            else:
                assert server.stats(digest=True).facts_digest == facts, (name, spoil)
                try:
                    assert server.feedback(first).duplicates == 1
                    refusal = None
                except grpc.RpcError as error:
                    refusal = error.details()
                server.stop(kill=True)
            assert refusal is None or "backup" in refusal, (name, spoil)
            outcomes["refused" if refusal else "whole"] += 1
    assert all(outcomes.values())
    print(outcomes)
    shop.start()


def without_new_fields(got, old):
    if not isinstance(old, dict):
        return got
    return {name: without_new_fields(got[name], value) for name, value in old.items()}


def test_format_1_opens_whole(tmp_path):
    """The directory has a snapshot, and a log after it that a kill left behind."""
    shutil.copytree(FIXTURES / "1", tmp_path / "data")
    expected = json.loads((FIXTURES / "1.json").read_text())
    with Server(tmp_path) as server:
        for command, output in expected.items():
            got = server.cli(*command.split(), "--json").stdout.splitlines()
            assert len(got) == len(output)
            for line, row in zip(got, output, strict=True):
                assert without_new_fields(json.loads(line), row) == row, command
