"""The events that a batcher holds, and what becomes of them."""

import inspect
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from itertools import islice
from types import ModuleType
from typing import Any, TypedDict, cast

from longtail._calls import Plan, give_id
from longtail._connection import LOGGER, Connection
from longtail._errors import (
    BatcherFullError,
    DeadlineExceededError,
    Failure,
    InvalidArgumentError,
    LongtailError,
    OverloadedError,
    UnavailableError,
    UndeliveredError,
)
from longtail._messages import build
from longtail._operations import Id, send_events
from longtail.v1.recommender_pb2 import Event

_PASSING = (UnavailableError, OverloadedError, DeadlineExceededError)


class BatcherOptions(TypedDict, total=False):
    """The options of `batcher`. Times are in seconds.

    Attributes:
        batch_size: So many waiting events are sent at once. Default: 500.
        interval: Fewer are sent after this long. Default: 1.
        max_queued: The most events that are held. Default: 100,000.
        max_wait: How long `add` waits for room, before it raises BatcherFullError. Default: 5.
        on_failure: Is given the events that failed, which `flush` and `close` then do not raise.
            It must not call either of those.
        tenant: Default: the client's.
    """

    batch_size: int
    interval: float
    max_queued: int
    max_wait: float
    on_failure: Callable[[list[Failure]], object]
    tenant: str


def new_event(
    user_id: Id | None, item_id: Id | None, behavior: str | None, fields: dict[str, Any]
) -> Event:
    """It gets its id and its time now, so that they are the same however late it is sent."""
    event = build(Event, {"user_id": user_id, "item_id": item_id, "behavior": behavior, **fields})
    give_id(event)
    if not event.HasField("time"):
        event.time.FromNanoseconds(time.time_ns())
    return event


class Backlog:
    """A queue that an event leaves only when the server has it, or when it is reported as failed.

    Thread-safe, except that only one `drain` or `abandon` may run at a time. Each event holds one
    of `room`'s permits, and `due` is set when the sender should not wait for its interval.
    """

    def __init__(self, client: Connection, options: BatcherOptions, library: ModuleType) -> None:
        """`library` is `threading` or `asyncio`."""
        if unknown := options.keys() - BatcherOptions.__optional_keys__:
            raise InvalidArgumentError(f"a batcher has no option {min(unknown)!r}")
        self._client = client
        self._tenant = options.get("tenant")
        self._on_failure = options.get("on_failure")
        self._max_queued = options.get("max_queued", 100_000)
        self._batch_size = min(options.get("batch_size", 500), self._max_queued)
        self.interval = options.get("interval", 1.0)
        self.max_wait = options.get("max_wait", 5.0)
        if not (self._batch_size > 0 and self.interval > 0 and self.max_wait >= 0):
            raise InvalidArgumentError(
                "batch_size, max_queued and interval must be above 0, and max_wait at least 0"
            )
        if not math.isfinite(self.interval + self.max_wait):
            raise InvalidArgumentError("interval and max_wait must be finite")
        if inspect.iscoroutinefunction(self._on_failure):
            raise InvalidArgumentError("on_failure must be a plain function, not a coroutine")
        self.room = library.Semaphore(self._max_queued)
        self.due = library.Event()
        self._closed = False
        self._process = os.getpid()
        self._lock = threading.Lock()
        self._events: deque[Event] = deque()
        self._stalled = False
        self._failures: list[Failure] = []
        self._failed = 0

    @property
    def forked(self) -> bool:
        """Whether this is a copy in a child process, where no sender runs."""
        return os.getpid() != self._process

    def add(self, event: Event, has_permit: bool) -> None:
        if not has_permit:
            raise BatcherFullError(f"{self._max_queued} events are already waiting to be sent")
        with self._lock:
            if self._closed or self.forked:
                self.room.release()
                raise LongtailError(
                    "the batcher is closed" if self._closed else "make the batcher after the fork"
                )
            self._events.append(event)
            if len(self._events) >= self._batch_size and not self._stalled:
                self.due.set()

    def stop_adding(self) -> None:
        with self._lock:
            self._closed = True
        self.due.set()

    def drain(self) -> Plan[None]:
        """Sends what is queued now. In an outage it raises, and the rest stays queued."""
        left = len(self._events)
        while left:
            with self._lock:
                batch = list(islice(self._events, min(left, self._batch_size)))
            try:
                report = yield from send_events(self._client, batch, tenant=self._tenant)
                failures = [Failure(batch[cast(int, row)], why) for row, why in report.rejected]
            except _PASSING:
                self._stalled = True
                raise
            except LongtailError as error:
                failures = [Failure(event, str(error)) for event in batch]
            self._stalled = False
            self._settle(len(batch), failures)
            left -= len(batch)

    def take_turn(self) -> Plan[bool]:
        """The sender's `drain`. Returns whether it was the last, which leaves nothing queued."""
        self.due.clear()
        last = self._closed
        try:
            yield from self.drain()
        except _PASSING as error:
            if last:
                self.abandon(str(error))
            else:
                LOGGER.warning("%d events are waiting to be sent: %s", len(self._events), error)
        return last

    def abandon(self, reason: str) -> None:
        """Takes no more events, and reports all that are queued as failed."""
        self.stop_adding()
        self._settle(len(self._events), [Failure(event, reason) for event in self._events])

    def raise_failures(self) -> None:
        """Raises those since the last time that `on_failure` did not take."""
        with self._lock:
            count, failures = self._failed, self._failures
            self._failed, self._failures = 0, []
        if count:
            raise UndeliveredError(count, failures)

    def _settle(self, count: int, failures: list[Failure]) -> None:
        with self._lock:
            for _ in range(count):
                self._events.popleft()
                self.room.release()
        if not failures:
            return
        if self._on_failure:
            try:
                self._on_failure(failures)
                return
            except Exception:
                LOGGER.exception("on_failure raised an error")
        LOGGER.error("%s", UndeliveredError(len(failures), failures))
        with self._lock:
            self._failed += len(failures)
            self._failures += failures[: self._max_queued - len(self._failures)]
