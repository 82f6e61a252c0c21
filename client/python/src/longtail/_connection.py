"""Where a client connects, as whom, and how patiently."""

import logging
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakSet

import grpc

from longtail._channel import Channel
from longtail._errors import InvalidArgumentError

LOGGER = logging.getLogger("longtail")


@dataclass(frozen=True)
class Tls:
    """PEM files: the authority to trust (default: the public ones), and for mutual TLS, the
    client's certificate and its key."""

    ca: str | os.PathLike[str] | None = None
    cert: str | os.PathLike[str] | None = None
    key: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise InvalidArgumentError("mutual TLS needs both cert and key")

    def credentials(self) -> grpc.ChannelCredentials:
        paths = (self.ca, self.key, self.cert)
        ca, key, cert = (None if path is None else Path(path).read_bytes() for path in paths)
        return grpc.ssl_channel_credentials(ca, key, cert)


def _tls_from_environment() -> Tls | bool:
    files = [os.environ.get(f"LONGTAIL_TLS_{name}") or None for name in ("CA", "CERT", "KEY")]
    if any(files):
        return Tls(*files)
    return os.environ.get("LONGTAIL_TLS", "").lower() not in ("", "0", "false", "no", "off")


class Connection:
    """What both kinds of client have."""

    _library: ModuleType

    def __init__(
        self,
        server: str | None = None,
        *,
        tenant: str | None = None,
        api_key: str | None = None,
        tls: Tls | bool | None = None,
        timeout: float = 10.0,
        retry_for: float = 5.0,
    ) -> None:
        """Nothing is connected until the first call.

        Args:
            server: HOST:PORT. Default: LONGTAIL_SERVER, or else 127.0.0.1:50051.
            tenant: For calls that name none. Default: LONGTAIL_TENANT, or else "default".
            api_key: Default: LONGTAIL_API_KEY, or else none.
            tls: True trusts the public authorities. Default: what LONGTAIL_TLS, LONGTAIL_TLS_CA,
                LONGTAIL_TLS_CERT and LONGTAIL_TLS_KEY say, or else none.
            timeout: Seconds for a whole call, retries included. Training has no deadline.
            retry_for: Seconds for which a call is tried again while the server is unavailable or
                overloaded.
        """
        if not (timeout > 0 and retry_for >= 0):
            raise InvalidArgumentError("timeout must be above 0, and retry_for at least 0")
        self.server = server or os.environ.get("LONGTAIL_SERVER") or "127.0.0.1:50051"
        self.tenant = tenant or os.environ.get("LONGTAIL_TENANT") or "default"
        self.timeout = timeout
        self.retry_for = retry_for
        key = os.environ.get("LONGTAIL_API_KEY", "") if api_key is None else api_key
        tls = _tls_from_environment() if tls is None else tls
        credentials = (Tls() if tls is True else tls).credentials() if tls else None
        self._channel = Channel(self._library, self.server, credentials, key)
        self._batchers: WeakSet[Any] = WeakSet()
        # The same mistake comes with every call, and is logged once.
        self._warn = lru_cache(maxsize=256)(lambda text: LOGGER.warning("%r", text))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.server!r}, tenant={self.tenant!r})"
