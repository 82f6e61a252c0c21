import json

from tests.harness import event


def test_what_is_exported_imports_again(shop, tmp_path):
    item = {
        "item_id": "=1+1",
        "attributes": {"tags": ["a"], "zip": "007", "price": 2.5},
        "hidden": True,
    }
    shop.call("UpsertItems", items=[{**item, "available_until": "2030-01-01T00:00:00Z"}])
    shop.call("UpsertUsers", users=[{"user_id": "NA", "attributes": {"age": 30}}])
    shop.feedback(
        event("", "0-1"), event("", "0-1", session_id="s"), event("NA", "0-2", value=2.55)
    )
    for kind in ("items", "users", "events"):
        path = tmp_path / f"{kind}.jsonl"
        shop.cli("export", kind, path)
        shop.cli("import", kind, path, "--tenant", "copy")
    for kind in ("items", "users", "events"):
        rows = [shop.cli("export", kind, "--tenant", name).stdout for name in ("default", "copy")]
        original, copy = (
            sorted(json.dumps(json.loads(row), sort_keys=True) for row in text.splitlines())
            for text in rows
        )
        assert original == copy
    assert len(original) == 1803


def test_embeddings_put_a_group_together(shop):
    rows = map(json.loads, shop.cli("export", "embeddings").stdout.splitlines())
    vectors = {row["item_id"]: row["vector"] for row in rows}
    closest = sorted(
        vectors, key=lambda i: -sum(a * b for a, b in zip(vectors[i], vectors["3-1"], strict=True))
    )
    assert all(item.startswith("3-") for item in closest[:5])


def test_decisions_in_vowpal_wabbits_format(server):
    request = {
        "candidate_ids": ["a|b", "c"],
        "context": {"age": 30, "town": "New York"},
        "policy": "external",
    }
    server.recommend("ann", count=1, **request)
    server.feedback(event("ann", "a|b", "click"))
    assert server.cli("export", "decisions", "--format", "vw").stdout == (
        "shared |context scenario=default age:30 town=New%20York |user id=ann\n"
        "0:-1:1 |item id=a%7Cb\n|item id=c\n\n"
    )


def test_replace_retires_what_a_whole_file_lacks(server):
    server.cli("import", "items", "-", stdin="item_id\ntea\npot\ncup\n")
    server.cli(
        "import", "items", "-", "--replace", stdin="item_id,hidden\ntea,\npot,maybe\n", status=3
    )
    server.cli("import", "items", "-", "--replace", stdin="item_id\n", status=1)
    assert server.stats().items == 3
    whole = server.cli_json("import", "items", "-", "--replace", "--force", stdin="id\ntea\nmug\n")
    assert whole["retired"] == 2
    assert sorted(server.recommend()) == ["mug", "tea"]
