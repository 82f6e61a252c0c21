"""Send a backlog of events from a thread, or from a task."""

import asyncio
import atexit
import contextlib
import threading
from collections.abc import Awaitable, Callable
from typing import Any, Self

from longtail._backlog import Backlog, BatcherOptions, new_event
from longtail._calls import Plan
from longtail._connection import Connection
from longtail._operations import Id

_STOPPED = "the batcher was stopped before it could send the event"


class Batcher:
    """Sends events in batches, so that whoever adds one does not wait for the server. Thread-safe.

    Events are kept through an outage. One that is rejected, or is still unsent at `close`, goes to
    `on_failure`; without that it is logged, and the next `flush` or `close` raises
    UndeliveredError. A batcher that is open when Python exits is closed then.
    """

    def __init__(
        self, client: Connection, run: Callable[[Plan[Any]], Any], options: BatcherOptions
    ) -> None:
        self._backlog = Backlog(client, options, threading)
        self._run = run
        self._sending = threading.Lock()
        self._sender = threading.Thread(target=self._send, name="longtail-batcher", daemon=True)
        self._sender.start()
        atexit.register(self.close)

    def add(
        self,
        user_id: Id | None = None,
        item_id: Id | None = None,
        behavior: str | None = None,
        **fields: Any,
    ) -> None:
        """Queues an event. `fields` are any others of Event."""
        event = new_event(user_id, item_id, behavior, fields)
        self._backlog.add(event, self._backlog.room.acquire(timeout=self._backlog.max_wait))

    def flush(self) -> None:
        """Sends all that was added. In an outage it raises, and the events stay queued."""
        with self._sending:
            self._run(self._backlog.drain())
        self._backlog.raise_failures()

    def close(self) -> None:
        """Sends all that was added, or reports it as failed."""
        if self._backlog.forked:  # The events are the parent's to send.
            return
        self._backlog.stop_adding()
        self._sender.join()
        atexit.unregister(self.close)
        self._backlog.raise_failures()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self) -> None:
        try:
            last = False
            while not last:
                self._backlog.due.wait(self._backlog.interval)
                with self._sending:
                    last = self._run(self._backlog.take_turn())
        finally:
            with self._sending:
                self._backlog.abandon(_STOPPED)


class AsyncBatcher:
    """`Batcher` for asyncio. If its event loop ends first, what it holds is reported as failed."""

    def __init__(
        self,
        client: Connection,
        run: Callable[[Plan[Any]], Awaitable[Any]],
        options: BatcherOptions,
    ) -> None:
        self._backlog = Backlog(client, options, asyncio)
        self._run = run
        self._sending = asyncio.Lock()
        self._sender = asyncio.get_running_loop().create_task(self._send())
        self._sender.add_done_callback(lambda _: self._backlog.abandon(_STOPPED))

    async def add(
        self,
        user_id: Id | None = None,
        item_id: Id | None = None,
        behavior: str | None = None,
        **fields: Any,
    ) -> None:
        """Queues an event. `fields` are any others of Event."""
        event = new_event(user_id, item_id, behavior, fields)
        has_permit = False
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._backlog.max_wait):
                has_permit = await self._backlog.room.acquire()
        self._backlog.add(event, has_permit)

    async def flush(self) -> None:
        """Sends all that was added. In an outage it raises, and the events stay queued."""
        async with self._sending:
            await self._run(self._backlog.drain())
        self._backlog.raise_failures()

    async def close(self) -> None:
        """Sends all that was added, or reports it as failed."""
        self._backlog.stop_adding()
        await asyncio.wait([self._sender])  # It goes on sending if this call is cancelled.
        self._backlog.raise_failures()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self) -> None:
        last = False
        while not last:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._backlog.interval):
                    await self._backlog.due.wait()
            async with self._sending:
                last = await self._run(self._backlog.take_turn())
