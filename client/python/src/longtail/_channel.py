"""The socket under a client."""

import contextlib
import threading
from functools import partial
from types import ModuleType
from typing import Any

import grpc

from longtail._errors import InvalidArgumentError, LongtailError

_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.enable_http_proxy", 0),
    # Training has no deadline, and would otherwise wait for a dead server for good.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A name with several addresses, such as a headless service's, stands for replicas.
    ("grpc.lb_policy_name", "round_robin"),
)


class Channel:
    """A channel of `grpc`, or of `grpc.aio`, whose results are then to be awaited. Thread-safe.

    It opens at the first call, so a client can be made before a fork, or outside an event loop.
    """

    def __init__(
        self,
        library: ModuleType,
        server: str,
        credentials: grpc.ChannelCredentials | None,
        key: str,
    ) -> None:
        key = key.strip()  # One that was read from a file ends in a newline.
        if not (key.isascii() and key.isprintable()):  # gRPC's own error would quote it.
            raise InvalidArgumentError("the API key has a character that is not printable ASCII")
        self._metadata = (("authorization", f"Bearer {key}"),) if key else None
        self._open = (
            partial(library.secure_channel, server, credentials, _OPTIONS)
            if credentials
            else partial(library.insecure_channel, server, _OPTIONS)
        )
        self._lock = threading.Lock()
        self._channel: Any = None
        self._stubs: dict[str, Any] = {}
        self._closed = False

    def send(self, path: str, request: bytes, timeout: float | None) -> Any:
        return self._stub(path)(request, timeout=timeout, metadata=self._metadata)

    def wait_for_connection(self, seconds: float) -> None:
        """A blocking channel connects again promptly only while some call is waiting on it."""
        with contextlib.suppress(grpc.RpcError):
            self._stub("/grpc.health.v1.Health/Check")(b"", timeout=seconds, wait_for_ready=True)

    def close(self) -> Any:
        with self._lock:
            self._closed = True
            self._stubs.clear()
            channel, self._channel = self._channel, None
        return channel and channel.close()

    def _stub(self, path: str) -> Any:
        if stub := self._stubs.get(path):
            return stub
        with self._lock:
            if self._closed:
                raise LongtailError("the client is closed")
            self._channel = self._channel or self._open()
            return self._stubs.setdefault(path, self._channel.unary_unary(path))
