import contextlib
import http.client
import json
import socket
import subprocess

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.harness import BIN, Server, event, eventually


def peak_megabytes(server):
    with open(f"/proc/{server.process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def test_a_flooding_tenant_is_shed_and_the_others_are_served(tmp_path):
    with Server(tmp_path, "--threads", "1") as server:
        server.feedback(*(event(f"u{n % 50}", f"i{n}") for n in range(3000)))
        server.feedback(event("ann", "tea"), tenant="quiet")
        health = health_pb2_grpc.HealthStub(server.channel)
        shed = 'longtail_call_seconds_count{method="Recommend",code="RESOURCE_EXHAUSTED"}'
        command = [BIN / "longtail", "bench", "--server", server.address, "--callers", "3000"]
        command += ["--request", '{"count": 1000}', "--seconds", "60"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as flood:
            try:
                eventually(lambda: shed in server.metrics())
                before = server.metrics()[shed]
                for _ in range(10):
                    assert server.recommend("bob", tenant="quiet") == ["tea"]
                    assert health.Check(health_pb2.HealthCheckRequest()).status == 1
                    assert server.get("/readyz")[0] == 200
                assert server.metrics()[shed] > before
            finally:
                flood.kill()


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
    before = peak_megabytes(server)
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
    assert bomb.code() == grpc.StatusCode.UNIMPLEMENTED
    for body in ('{"context":' + '{"a":' * 100_000, '{"exclude_ids":[' + '"",' * 500_000 + '""]}'):
        with contextlib.closing(http.client.HTTPConnection(server.http)) as connection:
            connection.request("POST", "/v1/recommend", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert response.status == 400
            assert "too" in json.load(response)["error"]
    assert peak_megabytes(server) - before < 200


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
            host, port = address.split(":")
            stalled.append(stack.enter_context(socket.create_connection((host, int(port)), 60)))
            stalled[-1].sendall(start)
        assert server.feedback(event("ann", "tea")).accepted == 1
        assert server.get("/readyz")[0] == 200
        for connection in stalled:
            with contextlib.suppress(ConnectionResetError):
                while connection.recv(4096):
                    pass
