"""The Python client, as installed, against the real server."""

import asyncio
import inspect
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import grpc
import numpy as np
import pandas as pd
import pytest
from google.protobuf.json_format import MessageToDict

import longtail
from longtail._spellings import BEHAVIORS, COLUMNS
from longtail.v1.recommender_pb2 import Event
from tests.harness import Server, certificates, event

KEY = "a-secret-key-0123456789"
NEVER = 3600
UNAVAILABLE = grpc.StatusCode.UNAVAILABLE


class Awaited:
    """Lets one test drive both kinds of client, by awaiting each call in another thread's loop."""

    def __init__(self, target, loop):
        self.target, self.loop = target, loop

    def __getattr__(self, name):
        async def call(*arguments, **options):
            result = getattr(self.target, name)(*arguments, **options)
            return await result if inspect.isawaitable(result) else Awaited(result, self.loop)

        return lambda *a, **o: asyncio.run_coroutine_threadsafe(call(*a, **o), self.loop).result()


@pytest.fixture(scope="module")
def loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture(params=["sync", "asyncio"])
def connect(request, loop, server):
    """Its clients close before `server` stops, which would otherwise wait for them."""
    clients = []

    def connect(*arguments, **options):
        if request.param == "sync":
            clients.append(longtail.Client(*arguments, **options))
        else:
            clients.append(Awaited(longtail.AsyncClient(*arguments, **options), loop))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def client(connect, server):
    return connect(server.address)


@pytest.fixture
def loader(server):
    with longtail.Client(server.address) as client:
        yield client


class Relay(grpc.GenericRpcHandler):
    """Passes calls on to a server, and can lose its answers, refuse calls, or hold them."""

    def __init__(self, server):
        self.channel = server.channel
        self.lose = []  # The statuses that stand in for the next answers.
        self.refuse = None
        self.open = threading.Event()
        self.open.set()
        self.calls = 0

    def service(self, details):
        def handle(request, context):
            self.calls += 1
            self.open.wait()
            if self.refuse:
                context.abort(self.refuse, "refused")
            answer = self.channel.unary_unary(details.method)(request)
            if self.lose:
                context.abort(self.lose.pop(), "lost")
            return answer

        is_api = details.method.startswith("/longtail.")
        return grpc.unary_unary_rpc_method_handler(handle) if is_api else None


@pytest.fixture
def relay(server):
    relay = Relay(server)
    with ThreadPoolExecutor(2) as threads:
        listener = grpc.server(threads, [relay])
        relay.address = f"127.0.0.1:{listener.add_insecure_port('127.0.0.1:0')}"
        listener.start()
        yield relay
        relay.open.set()
        listener.stop(None).wait()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def history(server, user):
    return server.call("ExportUser", user_id=user).events


def rejected_rows(report):
    return [rejection.row for rejection in report.rejected]


class TestCalls:
    def test_a_filtered_list_is_served_and_its_click_credited(self, client):
        items = [{"item_id": n, "attributes": {"price": np.int64(n)}} for n in range(20)]
        assert client.upsert_items(items).accepted == 20
        assert client.upsert_users([{"user_id": 7, "attributes": {"age": 30}}]).accepted == 1
        cheap = {"range": {"attribute": "price", "below": 4}}
        shown = client.recommend(7, count=5, context={"a": "b"}, filter=cheap, exclude_ids=[0])
        assert sorted(item.item_id for item in shown.items) == ["1", "2", "3"]
        client.feedback(7, 2, "click", recommendation_id=shown.recommendation_id)
        client.train()
        assert client.stats().rewarded_impressions == 1
        [decision] = client.call("ExportUser", user_id=7).decisions
        assert MessageToDict(decision.context) == {"a": "b", "user.age": 30}

    def test_any_call_takes_plain_values(self, client):
        given = {"rest_for": timedelta(hours=2), "attribution_window": 90, "rewards": {"cart": 3}}
        settings = client.call("UpdateScenario", scenario="home", settings=given).settings
        assert (settings.rest_for.seconds, settings.attribution_window.seconds) == (7200, 90)
        assert settings.rewards["cart"] == 3

    @pytest.mark.parametrize(
        ("method", "fields", "message"),
        [
            ("Recomend", {}, "none of the calls: Recommend"),
            ("Recommend", {"cont": 5}, "no field 'cont'"),
            ("Recommend", {"count": 5000}, "count"),
            ("Recommend", {"exclude_ids": "abc"}, "exclude_ids: 'abc' is not a list"),
            ("Recommend", {"filter": {"range": {"max": "x"}}}, "filter: range: max: 'x'"),
            ("Recommend", {"user_id": "x" * (17 << 20)}, "over 16 MiB"),
            ("Feedback", {"events": [{"time": datetime(2024, 1, 1)}]}, "no time zone"),
            ("DeleteTenant", {}, "tenant"),
        ],
    )
    def test_a_mistake_is_named(self, loader, method, fields, message):
        with pytest.raises(longtail.InvalidArgumentError, match=message):
            loader.call(method, **fields)

    def test_one_bad_event_raises_and_those_of_a_batch_are_listed(self, client):
        with pytest.raises(longtail.RejectedError, match="wink"):
            client.feedback("ann", "a", "wink")
        mine = Event(**event("ann", "a"))
        report = client.send_events([event("ann", "b", "wink"), {"usr": "ann"}, mine, mine])
        assert (report.accepted, rejected_rows(report), mine.event_id) == (2, [0, 1], "")

    def test_the_environment_names_the_server_and_the_tenant(self, connect, server, monkeypatch):
        monkeypatch.setenv("LONGTAIL_SERVER", server.address)
        monkeypatch.setenv("LONGTAIL_TENANT", "usual")
        client = connect()
        client.feedback("ann", "a", "view")
        client.feedback("ann", "a", "view", tenant="other")
        assert sorted(server.call("ListTenants").tenants) == ["other", "usual"]

    def test_a_closed_client_says_so(self, client):
        client.stats()
        client.close()
        with pytest.raises(longtail.LongtailError, match="closed"):
            client.stats()

    def test_pandas_is_needed_only_for_frames(self, server):
        script = f"""
import sys
sys.modules.update(pandas=None, numpy=None, xxhash=None)
import longtail
client = longtail.Client({server.address!r})
client.feedback("ann", "a", "view")
client.load_events(None)"""
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert "ImportError: loading a DataFrame needs pandas" in done.stderr
        assert server.stats().events == 1


class TestRetries:
    def test_an_event_whose_answers_are_lost_counts_once(self, connect, relay, server):
        relay.lose = [UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED]
        answer = connect(relay.address, retry_for=60, timeout=60).feedback("ann", "a", "view")
        assert (answer.accepted, answer.duplicates) == (1, 0)
        assert (relay.calls, server.stats().events) == (3, 1)

    def test_a_client_that_was_refused_connects_once_it_can(self, connect, server):
        with socket.socket() as reserved, ThreadPoolExecutor(2) as threads:
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            reserved.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{reserved.getsockname()[1]}"
            client = connect(address, retry_for=60, timeout=60)
            with pytest.raises((longtail.UnavailableError, longtail.DeadlineExceededError)):
                client.stats(timeout=0.1)
            listener = grpc.server(threads, [Relay(server)])
            listener.add_insecure_port(address)
            listener.start()
            assert client.feedback("ann", "a", "view").accepted == 1
            client.close()
            listener.stop(None).wait()

    def test_other_failures_are_not_retried(self, connect, relay):
        relay.refuse = grpc.StatusCode.INTERNAL
        with pytest.raises(longtail.LongtailError, match="INTERNAL: refused"):
            connect(relay.address).stats()
        assert relay.calls == 1

    def test_retries_end(self, connect, relay):
        relay.refuse = grpc.StatusCode.RESOURCE_EXHAUSTED
        with pytest.raises(longtail.OverloadedError, match=relay.address):
            connect(relay.address, retry_for=0.1).stats()

    def test_a_call_has_a_deadline(self, connect, relay):
        relay.open.clear()
        with pytest.raises(longtail.DeadlineExceededError):
            connect(relay.address).recommend("ann", timeout=0.05)


class TestAccess:
    def test_a_key_is_sent_and_never_shown(self, connect, tmp_path, monkeypatch):
        with Server(tmp_path / "keyed", key=KEY) as server:
            monkeypatch.setenv("LONGTAIL_API_KEY", KEY + "\n")
            with closing(connect(server.address)) as client:
                assert client.feedback("ann", "a", "view").accepted == 1
            assert KEY not in repr(longtail.Client(server.address))
            for key, error in [
                ("", longtail.UnauthenticatedError),
                (KEY + "x", longtail.UnauthenticatedError),
                (KEY + "\nx", longtail.InvalidArgumentError),
            ]:
                with (
                    pytest.raises(error) as raised,
                    closing(connect(server.address, api_key=key)) as client,
                ):
                    client.stats()
                assert KEY not in "".join(traceback.format_exception(raised.value))

    def test_mutual_tls_needs_both_sides_certificates(self, connect, tmp_path, monkeypatch):
        files = certificates(tmp_path)
        with Server(tmp_path / "secure", tls=files) as server:
            mutual = longtail.Tls(files.ca, files.cert, files.key)
            with closing(connect(server.address, tls=mutual)) as client:
                assert client.feedback("ann", "a", "view").accepted == 1
            for name in ("ca", "cert", "key"):
                monkeypatch.setenv(f"LONGTAIL_TLS_{name.upper()}", str(getattr(files, name)))
            with closing(connect(server.address)) as client:
                assert client.stats().events == 1
            for tls in (False, longtail.Tls(files.ca), longtail.Tls(None, files.cert, files.key)):
                with pytest.raises(longtail.UnavailableError):
                    connect(server.address, tls=tls, retry_for=0).stats()


class TestBatchers:
    @pytest.mark.parametrize("options", [{"batch_size": 3, "interval": NEVER}, {"interval": 0.01}])
    def test_it_sends_by_size_and_by_time(self, client, server, options):
        batcher = client.batcher(**options)
        for item in "abc":
            batcher.add("ann", item, "view")
        wait_until(lambda: server.stats().events == 3)
        assert [event.item_id for event in history(server, "ann")] == list("abc")

    def test_closing_the_client_sends_the_rest_in_one_call(self, connect, relay, server):
        client = connect(relay.address)
        batcher = client.batcher(interval=NEVER, tenant="shop")
        for item in range(50):
            batcher.add("ann", item, "view")
        client.close()
        assert (relay.calls, server.stats(tenant="shop").events) == (1, 50)
        with pytest.raises(longtail.LongtailError, match="closed"):
            batcher.add("ann", "late", "view")

    def test_many_writers_share_a_small_queue(self, client, server):
        batcher = client.batcher(max_queued=20, max_wait=60, interval=NEVER)
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda n: batcher.add(n % 7, n, "view"), range(400)))
        batcher.close()
        assert server.stats().events == 400

    def test_an_outage_fills_it_and_loses_nothing(self, connect, relay, server):
        batcher = connect(relay.address, retry_for=0).batcher(max_queued=2, max_wait=0)
        relay.refuse = UNAVAILABLE
        batcher.add("ann", "a", "view")
        batcher.add("ann", "b", "view")
        with pytest.raises(longtail.BatcherFullError):
            batcher.add("ann", "c", "view")
        with pytest.raises(longtail.UnavailableError):
            batcher.flush()
        relay.refuse = None
        batcher.flush()
        assert [event.item_id for event in history(server, "ann")] == ["a", "b"]

    def test_what_it_cannot_send_is_handed_back_fit_to_resend(self, connect, relay):
        client = connect(relay.address, retry_for=0)
        batcher = client.batcher(interval=NEVER)
        batcher.add("ann", "a", "view")
        relay.lose = [UNAVAILABLE]
        with pytest.raises(longtail.UndeliveredError, match="unavailable") as raised:
            batcher.close()
        report = client.send_events(failure.event for failure in raised.value.failures)
        assert (report.accepted, report.duplicates) == (0, 1)

    @pytest.mark.parametrize("on_failure", [None, lambda _: 1 / 0], ids=["none", "broken"])
    def test_a_rejection_is_logged_and_raised_once(self, client, server, caplog, on_failure):
        batcher = client.batcher(on_failure=on_failure)
        batcher.add("ann", "a", "view")
        batcher.add("ann", "b", "wink")
        with pytest.raises(longtail.UndeliveredError, match="wink") as raised:
            batcher.flush()
        batcher.close()
        assert [failure.event.item_id for failure in raised.value.failures] == ["b"]
        assert "wink" in caplog.text
        assert server.stats().events == 1

    def test_a_refused_batch_goes_to_the_callback(self, connect, relay):
        failures = []
        batcher = connect(relay.address).batcher(on_failure=failures.extend)
        relay.refuse = grpc.StatusCode.PERMISSION_DENIED
        batcher.add("ann", "a", "view")
        batcher.close()
        assert [(event.item_id, reason) for event, reason in failures] == [("a", "refused")]

    def test_one_left_open_sends_at_exit_or_says_that_it_could_not(self, server):
        script = f"""
import asyncio, longtail
async def main():
    await longtail.AsyncClient({server.address!r}).batcher().add("ann", "a", "view")
asyncio.run(main())
longtail.Client({server.address!r}).batcher(interval={NEVER}).add("ann", "b", "view")"""
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert "1 of the events failed" in done.stderr
        assert [event.item_id for event in history(server, "ann")] == ["b"]


class TestFrames:
    def test_a_frame_and_its_file_are_the_same_events(self, client, server, tmp_path):
        file = tmp_path / "orders.csv"
        file.write_text(
            "CustomerID,Stock Code,event,Quantity,UnitPrice,InvoiceDate\n"
            + "17850,café,buy,6,2.55,2024-07-01 08:26:00\n" * 2
            + "17850,café,Order,-1,2.55,2024-07-02 09:00:00\n"
            + ",b,AddToCart,1,,2024-07-03 10:00:00\n"
        )
        frame = pd.read_csv(file, parse_dates=["InvoiceDate"])
        assert client.load_events(frame, timezone="Europe/London").accepted == 4
        assert client.load_events(frame[::-1], timezone="Europe/London").duplicates == 4
        server.cli("import", "events", file, "--timezone", "Europe/London")
        assert server.stats().events == 4
        first, *_, last = history(server, "17850")
        assert (first.behavior, last.behavior) == ("purchase", "return")
        assert first.value == pytest.approx(15.3)
        assert first.time.ToJsonString() == "2024-07-01T07:26:00Z"

    @pytest.mark.parametrize("choice", range(8))
    def test_the_command_knows_each_spelling_that_frames_do(self, client, server, tmp_path, choice):
        cells = {"user_id": "ann", "session_id": "s", "item_id": "tea", "time": "2024-07-01"}
        cells |= {"behavior": list(BEHAVIORS), "quantity": 2, "price": 3}
        cells["value"] = [n if n % 2 else None for n in range(len(BEHAVIORS))]
        names = {field: (8 * others.split())[choice] for field, others in COLUMNS.items()}
        frame = pd.DataFrame({names[field]: cell for field, cell in cells.items()})
        frame.to_csv(tmp_path / "events.csv", index=False)
        assert client.load_events(frame).accepted == len(BEHAVIORS)
        loaded = server.cli_json("import", "events", tmp_path / "events.csv")
        assert loaded["duplicates"] == len(BEHAVIORS)

    @pytest.mark.parametrize("dtype", ["float64", "float32", "Int64", "category", "object"])
    def test_ids_keep_their_digits_in_any_type(self, loader, server, dtype):
        frame = pd.DataFrame({"user": pd.Series([17850, None], dtype=dtype), "item": np.int16(3)})
        assert loader.load_events(frame).accepted == 2
        assert [event.item_id for event in history(server, "17850")] == ["3"]
        assert server.stats().users == 1

    def test_every_spelling_of_a_time_is_the_same_moment(self, loader):
        moment = datetime(2024, 1, 31, 23, tzinfo=UTC)
        spellings = [
            moment,
            datetime(2024, 2, 1),
            date(2024, 2, 1),
            pd.Timestamp(moment).tz_convert("Asia/Tokyo"),
            np.datetime64("2024-02-01T00:00:00", "ns"),
            "2024-01-31T18:00:00-05:00",
            1706742000,
            1706742000000.0,
        ]
        for spelling in spellings:
            for dtype in (None, object, "category"):
                times = pd.Series([spelling], dtype=dtype)
                frame = pd.DataFrame({"user": "ann", "item": "a", "ts": times})
                assert loader.load_events(frame, timezone="Europe/Berlin").rejected == []
        [only] = loader.call("ExportUser", user_id="ann").events
        assert only.time.ToDatetime(UTC) == moment

    def test_bad_rows_are_reported_by_their_labels(self, loader):
        rows = {
            "no item": (1.0, None, 1, pd.NaT),
            "good": (1.0, "a", 1, pd.NaT),
            "rounded id": (2.0**53, "a", 1, None),
            "unknown code": (1.0, "a", 9, None),
            "unclear date": (1.0, "a", 1, "01/02/2024"),
            "future": (1.0, "a", 1, "2999-01-01"),
        }
        frame = pd.DataFrame(rows.values(), index=rows, columns=["Kunde", "sku", "type", "time"])
        report = loader.load_events(frame, columns={"user_id": "kunde"}, behavior_map={1: "cart"})
        assert (report.accepted, rejected_rows(report)) == (1, [n for n in rows if n != "good"])
        words = ["item_id", "lost digits", "behavior_map", "ISO 8601", "time"]
        assert all(word in why for word, (_, why) in zip(words, report.rejected, strict=True))

    def test_a_frame_with_no_known_user_column_must_say_so(self, loader):
        frame = pd.DataFrame({"Kunde": [1], "item": ["a"]})
        with pytest.raises(longtail.InvalidArgumentError, match="no column for user_id"):
            loader.load_events(frame)
        with pytest.raises(longtail.InvalidArgumentError, match="no column 'Kundin'"):
            loader.load_events(frame, columns={"user_id": "Kundin"})
        assert loader.load_events(frame[:0], columns={"user_id": None}) == longtail.Report()
        assert loader.load_events(frame, columns={"user_id": None}).accepted == 1

    def test_other_columns_become_attributes(self, loader):
        frame = pd.DataFrame(
            {
                "id": [1, 2],
                "hidden": [False, True],
                "price": np.array([19.99, np.nan], dtype="float32"),
                "brand": pd.Categorical(["acme", None]),
                "tags": [np.array(["x", "y"]), None],
                "sale": pd.array([True, None], dtype="boolean"),
                "barcode": pd.array([2**60 + 1, None], dtype="Int64"),
                "added": pd.to_datetime(["2024-01-31", None]),
            }
        ).set_index("id")
        assert loader.load_items(frame).accepted == 2
        full, empty = loader.call("GetItems", item_ids=[1, 2]).items
        assert MessageToDict(full.attributes) == {
            "price": 19.99,
            "brand": "acme",
            "tags": ["x", "y"],
            "sale": True,
            "barcode": "1152921504606846977",
            "added": "2024-01-31T00:00:00",
        }
        assert (full.hidden, empty.hidden, len(empty.attributes)) == (False, True, 0)

    def test_many_rows_are_split_and_keep_their_labels(self, loader):
        frame = pd.DataFrame({"user": np.arange(20_001) % 50, "item": "a"})
        frame.index += 100
        frame.loc[[105, 15_000], "item"] = None
        report = loader.load_events(frame, timeout=60)
        assert (report.accepted, rejected_rows(report)) == (19_999, [105, 15_000])

    def test_large_rows_are_split_by_size(self, loader):
        frame = pd.DataFrame({"user": range(301), "bio": ["x" * 60_000] * 300 + ["x" * (17 << 20)]})
        report = loader.load_users(frame, timeout=60)
        assert (report.accepted, report.rejected) == (300, [(300, "the row is over 16 MiB")])
