import contextlib
import http.client
import json
import socket
import subprocess
import threading

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.harness import BIN, Server, event, eventually


def test_a_flood_of_five_times_capacity_is_shed_in_flat_memory_and_starves_nobody(tmp_path, long):
    with Server(tmp_path, "--threads", "1") as server:
        server.feedback(*(event(f"u{n % 50}", f"i{n}") for n in range(3000)))
        server.feedback(event("ann", "tea"), tenant="quiet")
        server.call("Train")
        load = ["bench", "--request", '{"count": 1000, "dry_run": true}']
        capacity = server.cli_json(*load, "--seconds", 5 if long else 0.5)["calls_per_second"]
        health = health_pb2_grpc.HealthStub(server.channel)

        def calls(code):
            name = f'longtail_call_seconds_count{{method="Recommend",code="{code}"}}'
            return server.metrics().get(name, 0)

        def serve_others_while_shedding(count):
            """Returns the most memory that the server took meanwhile."""
            end, memory = calls("RESOURCE_EXHAUSTED") + count, []

            def is_over():
                assert server.recommend("bob", tenant="quiet", dry_run=True) == ["tea"]
                assert health.Check(health_pb2.HealthCheckRequest()).status == 1
                assert server.get("/readyz")[0] == 200
                memory.append(server.megabytes("VmRSS"))
                return calls("RESOURCE_EXHAUSTED") > end

            eventually(is_over, seconds=600)
            return max(memory)

        idle, half = server.megabytes("VmRSS"), 150_000 if long else 10_000
        command = [BIN / "longtail", *load, *server.options, "--seconds", "1200"]
        with subprocess.Popen([*command, "--rate", str(5 * capacity)]) as flood:
            try:
                early = serve_others_while_shedding(half)
                served = calls("OK")
                late = serve_others_while_shedding(half)
                served = calls("OK") - served
            finally:
                flood.kill()
        print(f"{capacity=:.0f} {served=:.0f} {idle=:.0f} MB {early=:.0f} MB {late=:.0f} MB")
        assert served > 500
        assert late < idle + 150  # Were they queued, these calls would take several times that.
        if long:  # The allocator needs some seconds to settle.
            assert late < early + 20


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), 60)


def call_raw(server, method, message, **options):
    with pytest.raises(grpc.RpcError) as refusal:
        server.channel.unary_unary(f"/longtail.v1.{method}")(message, **options)
    return refusal.value


def field(number, content):
    length, size = b"", len(content)
    while size > 127:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + content


def test_requests_that_would_swell_are_refused_before_they_do(server):
    before = server.megabytes("VmHWM")
    empty_events = field(2, b"") * 8_000_000
    assert "too many values" in call_raw(server, "Recommender/Feedback", empty_events).details()
    empty_values = field(
        6, field(1, field(1, b"k") + field(2, field(6, field(1, b"") * 8_000_000)))
    )
    assert "too many values" in call_raw(server, "Recommender/Recommend", empty_values).details()
    too_long = call_raw(server, "Recommender/Recommend", field(2, bytes(17 << 20)))
    assert too_long.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    squeezed = field(2, bytes(300 << 20))
    bomb = call_raw(server, "Recommender/Recommend", squeezed, compression=grpc.Compression.Gzip)
    assert bomb.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    for body in ('{"context":' + '{"a":' * 100_000, '{"exclude_ids":[' + '"",' * 500_000 + '""]}'):
        with contextlib.closing(http.client.HTTPConnection(server.http)) as connection:
            connection.request("POST", "/v1/recommend", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert response.status == 400
            assert "too" in json.load(response)["error"]
    assert server.megabytes("VmHWM") - before < 200


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        (b"Cookie: " + b"x" * 9000 + b"\r\n\r\n", b"431"),
        (
            b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\nX: " + b"x" * 70_000 + b"\r\n\r\n",
            b"400",
        ),
        (b"Transfer-Encoding: chunked\r\n\r\n2;" + b"x" * 1_000_000, b"400"),
    ],
    ids=["header", "trailer", "chunk's header"],
)
def test_every_part_of_an_http_request_has_a_limit(server, rest, status):
    with connect(server.http) as connection:
        start = (
            b"POST /v1/recommend HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        )
        connection.sendall(start + rest)
        assert connection.recv(4096).split()[1] == status


def test_a_huge_message_is_not_held_whole(tmp_path):
    huge = field(2, bytes(640 << 20))
    with Server(tmp_path / "keyed", key="k" * 16) as server:
        before = server.megabytes("VmHWM")
        refusal = call_raw(server, "Recommender/Feedback", huge)
        assert refusal.code() == grpc.StatusCode.UNAUTHENTICATED
        assert server.megabytes("VmHWM") - before < 50
    with Server(tmp_path / "open", "--threads", "1") as server:
        before = server.megabytes("VmHWM")
        refusal = call_raw(server, "Recommender/Feedback", huge)
        assert refusal.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert server.megabytes("VmHWM") - before < 480
        assert server.feedback(event("ann", "tea")).accepted == 1


def test_a_sync_token_from_elsewhere_holds_no_call_for_good(server, tmp_path):
    with Server(tmp_path / "other") as other:
        token = other.feedback(event("ann", "tea")).sync_token
    with pytest.raises(grpc.RpcError, match="does not yet have the write"):
        server.recommend(sync_token=token)


def test_stalled_connections_block_nobody_and_are_closed(server):
    starts = {
        server.http: b"POST /v1/recommend HTTP/1.1\r\nHost: localhost\r\nContent-",
        server.address: b"PRI * HTTP/2.0\r\n",
    }
    with contextlib.ExitStack() as stack:
        stalled = []
        for address, start in list(starts.items()) * 100:
            stalled.append(stack.enter_context(connect(address)))
            stalled[-1].sendall(start)
        assert server.feedback(event("ann", "tea")).accepted == 1
        assert server.get("/readyz")[0] == 200
        for connection in stalled:
            with contextlib.suppress(ConnectionResetError):
                while connection.recv(4096):
                    pass


def test_calls_that_never_send_or_never_read_are_cancelled(server, tmp_path):
    items = [{"item_id": f"i{n}", "attributes": {"text": "x" * 60_000}} for n in range(600)]
    for start in range(0, 600, 200):
        server.call("UpsertItems", items=items[start : start + 200])
    never = threading.Event()
    silent = server.channel.stream_unary("/longtail.v1.Recommender/Feedback").future(
        iter(never.wait, True)
    )
    deaf = [server.channel.unary_stream("/longtail.v1.Admin/Backup")(b"") for _ in range(4)]
    for backup in deaf:
        next(backup)
    assert "four backups" in server.cli("backup", tmp_path / "copy", status=1).stderr

    assert silent.code() == grpc.StatusCode.CANCELLED
    never.set()
    cancelled = 'longtail_call_seconds_count{method="Backup",code="CANCELLED"}'
    eventually(lambda: server.metrics().get(cancelled) == 4)
    server.cli("backup", tmp_path / "copy")
