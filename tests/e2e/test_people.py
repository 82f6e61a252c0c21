import subprocess
import time
import uuid

from tests.harness import Server, event


def history(server, user):
    return [row.item_id for row in server.call("ExportUser", user_id=user).events]


def test_merged_ids_and_joined_sessions_are_one_user(server):
    server.feedback(
        event("", "a", session_id="s"), event("old", "b", session_id="s"), event("new", "c")
    )
    assert server.call("MergeUsers", from_user_id="old", into_user_id="new").moved_events == 2
    server.call("MergeUsers", from_user_id="new", into_user_id="old")
    server.feedback(event("old", "d"))
    server.recommend(session_id="s", allow_repeats=True)
    server.restart()
    exported = server.call("ExportUser", user_id="old")
    assert sorted(row.item_id for row in exported.events) == ["a", "b", "c", "d"]
    assert (exported.user.user_id, exported.merged_user_ids, exported.session_ids) == (
        "new",
        ["old"],
        ["s"],
    )
    assert len(exported.decisions) == server.stats().users == 1


def test_incognito_neither_reads_nor_stores(shop):
    stranger = shop.recommend(policy="greedy", dry_run=True)
    assert shop.recommend("u1", session_id="s", policy="greedy", incognito=True) == stranger
    exported = shop.call("ExportUser", user_id="u1")
    assert not exported.decisions
    assert not exported.session_ids
    assert shop.call("ExportDecisions").decisions[0].user_id == ""


def test_a_late_event_cannot_undo_a_deletion(server):
    server.feedback(event("ann", "tea", session_id="s"))
    server.call("MergeUsers", from_user_id="alias", into_user_id="ann")
    shown = server.call("Recommend", user_id="ann", allow_repeats=True).recommendation_id
    server.call("DeleteUser", user_id="alias")
    server.restart()
    late = [event("ann", "pot"), event("alias", "pot"), event("", "pot", session_id="s")]
    assert len(server.feedback(*late).rejected) == 3
    server.feedback({"recommendation_id": shown, "behavior": "click"})
    server.recommend("ann", session_id="t")
    assert server.stats().users == 0
    assert [row.user_id for row in server.call("ExportDecisions").decisions] == [""]

    server.call("UpsertUsers", users=[{"user_id": "ann"}])
    server.feedback(event("ann", "old", time="2020-01-01T00:00:00Z"), event("ann", "new"))
    assert history(server, "ann") == ["new"]


def test_a_deleted_users_bytes_leave_the_disk(tmp_path):
    # Random, so that compression cannot hide them from the search.
    secrets = user, alias, session, address = [uuid.uuid4().hex for _ in range(4)]
    other = uuid.uuid4().hex

    def on_disk(text):
        return subprocess.run(["grep", "-rqs", text[4:20], tmp_path / "data"]).returncode == 0

    with Server(tmp_path, "--snapshot-seconds", "1") as server:
        server.feedback(
            event(alias, "tea"), event(user, "pot", session_id=session), event(other, "cup")
        )
        server.call("UpsertUsers", users=[{"user_id": user, "attributes": {"address": address}}])
        for restart in (True, False):
            for visitor in (
                {"user_id": user},
                {"user_id": alias},
                {"session_id": session},
                {"user_id": other},
            ):
                server.recommend(**visitor)
            if restart:
                server.restart()
        server.call("MergeUsers", from_user_id=alias, into_user_id=user)
        assert all(map(on_disk, secrets))
        server.call("DeleteUser", user_id=user)
        for _ in range(300):
            if not any(map(on_disk, secrets)):
                break
            time.sleep(0.1)
    assert not any(map(on_disk, secrets))
    assert on_disk(other)
