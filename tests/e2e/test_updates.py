"""Changes to part of an item or a user, and imports that must destroy nothing."""

import logging

import pandas as pd
import pytest
from google.protobuf.json_format import MessageToDict

import longtail

CATALOGUE = "item_id,title,brand,price,hidden\nmug,Mug,Potter,9.5,false\ncup,Cup,Potter,4,true\n"
MUG = {"title": "Mug", "brand": "Potter", "price": 9.5}


def load(server, text, *flags, kind="items", status=0):
    return server.cli("import", kind, "-", *flags, stdin=text, status=status)


def item(server, item_id):
    (found,) = server.call("GetItems", item_ids=[item_id]).items
    return MessageToDict(found, preserving_proto_field_name=True)


@pytest.mark.parametrize(
    "feed", ["item_id,price\nmug,8\ncup,3\n", '{"id":"mug","price":8}\n{"id":"cup","price":3}\n']
)
def test_a_price_feed_changes_only_prices(server, feed):
    load(server, CATALOGUE)
    load(server, feed)
    server.restart(kill=True)
    assert item(server, "mug") == {"item_id": "mug", "attributes": MUG | {"price": 8}}
    assert item(server, "cup")["hidden"]
    load(server, feed, "--replace")
    assert item(server, "cup") == {"item_id": "cup", "attributes": {"price": 3}}


def test_an_empty_cell_removes_and_a_missing_one_does_not(server):
    load(server, CATALOGUE)
    load(server, "item_id,available_until\ncup,2100-01-01\n")
    load(server, "item_id,brand,hidden,available_until,price\ncup,,,,5\nmug,Kiln\n")
    assert item(server, "cup") == {"item_id": "cup", "attributes": {"title": "Cup", "price": 5}}
    assert item(server, "mug")["attributes"] == MUG | {"brand": "Kiln"}
    load(server, '{"id": "mug", "hidden": true}\n{"id": "cup", "price": null}\n')
    load(server, '{"id": "cup", "hidden": false}\n{"id": "mug", "price": 1}\n')
    assert item(server, "mug")["hidden"]
    assert item(server, "cup")["attributes"] == {"title": "Cup"}


@pytest.mark.parametrize("flags", [[], ["--replace"]])
def test_the_rows_of_a_repeated_id_are_joined_and_that_is_said(server, flags):
    done = load(server, "item_id,title,size,hidden\ncup,Cup,small,true\ncup,,large,\n", *flags)
    assert 'repeated, first "cup"' in done.stderr
    attributes = {"title": "Cup", "size": "large"}
    assert item(server, "cup") == {"item_id": "cup", "attributes": attributes, "hidden": True}


def test_a_file_of_users_changes_only_its_columns(server):
    load(server, "id,age,town\nann,30,Graz\n", kind="users")
    for flags, attributes in (([], {"age": 31, "town": "Graz"}), (["--replace"], {"age": 31})):
        load(server, "id,age\nann,31\n", *flags, kind="users")
        (user,) = server.call("GetUsers", user_ids=["ann"]).users
        assert MessageToDict(user.attributes) == attributes


def rows(ids):
    return "id,title\n" + "".join(f"i{n},Item\n" for n in ids)


def test_replace_refuses_to_retire_over_a_fifth_unless_forced(server):
    load(server, rows(range(100)))
    cut_off = rows(range(79))
    dry = load(server, cut_off, "--replace", "--dry-run")
    assert "79 accepted, 0 duplicate, 0 rejected, 21 retired (dry run" in dry.stdout
    assert "--force" in dry.stderr
    assert "lacks 21 of the catalogue's 100" in load(server, cut_off, "--replace", status=1).stderr
    assert server.stats().items == 100
    assert "20 retired" in load(server, rows(range(80)), "--replace").stdout
    load(server, rows(range(1000, 2000)), "--replace", status=1)
    assert "1079 retired" in load(server, rows([0]), "--replace", "--force").stdout


def test_an_update_changes_what_it_gives_and_is_held_to_an_items_limits(server):
    first = {"size": {"width": 1, "depth": 2}, "tags": ["a", "b"], "box": {"w": 1}, "old": 1}
    until = "2100-01-01T00:00:00Z"
    updates = [
        {"item_id": "mug", "attributes": first, "hidden": True, "available_until": until},
        {"item_id": "mug", "attributes": {"size": {"width": 3}, "tags": ["c"], "box": None}},
        {"item_id": "mug", "attributes": {"old": []}},
        {"item_id": "mug", "available_from": "2200-01-01T00:00:00Z"},
        {"item_id": "mug", "attributes": {"many": list(range(511))}},
    ]
    answer = server.call("UpdateItems", items=updates)
    assert [(row.index, row.reason.split()[0]) for row in answer.rejected] == [
        (3, "available_until"),
        (4, "attributes"),
    ]
    assert item(server, "mug") == {
        "item_id": "mug",
        "attributes": {"size.width": 3, "size.depth": 2, "tags": ["c"]},
        "hidden": True,
        "available_until": until,
    }


def test_python_updates_and_loads_frames_by_the_same_rules(server, caplog):
    load(server, CATALOGUE)
    with longtail.Client(server.address) as client, caplog.at_level(logging.WARNING, "longtail"):
        client.update_items([{"item_id": "mug", "attributes": {"brand": None}}])
        feed = pd.DataFrame({"id": ["cup", "cup", "mug"], "price": [3, None, None]})
        assert client.load_items(feed).accepted == 3
        assert item(server, "mug")["attributes"] == {"title": "Mug"}
        assert item(server, "cup")["hidden"]
        assert item(server, "cup")["attributes"] == {"title": "Cup", "brand": "Potter", "price": 3}
        assert "'cup' is repeated" in caplog.text
        client.load_items(feed, replace=True)
        assert item(server, "cup") == {"item_id": "cup", "attributes": {"price": 3}}
        client.update_users([{"user_id": 7, "attributes": {"age": 30}}])
        client.load_users(pd.DataFrame({"id": [7], "town": ["Graz"]}))
        (user,) = server.call("GetUsers", user_ids=["7"]).users
        assert MessageToDict(user.attributes) == {"age": 30, "town": "Graz"}
