"""The two clients. They differ only in how they take a plan's steps; see `_calls`."""

import asyncio
import contextlib
import functools
import time
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, Self, Unpack, cast

import grpc

from longtail import _operations
from longtail._backlog import BatcherOptions
from longtail._batchers import AsyncBatcher, Batcher
from longtail._calls import Compute, Pause, Plan, Send, Step
from longtail._connection import Connection


def _blocking[**P, R](
    operation: Callable[Concatenate[Connection, P], Plan[R]],
) -> Callable[Concatenate[Client, P], R]:
    def method(self: Client, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._run(operation(self, *args, **kwargs))

    functools.update_wrapper(method, operation)
    return method


def _awaitable[**P, R](
    operation: Callable[Concatenate[Connection, P], Plan[R]],
) -> Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, R]]:
    async def method(self: AsyncClient, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await self._run(operation(self, *args, **kwargs))

    functools.update_wrapper(method, operation)
    return method


class Client(Connection):
    """Calls a Longtail server. Thread-safe: make one, and share it."""

    _library = grpc

    call = _blocking(_operations.call)
    recommend = _blocking(_operations.recommend)
    feedback = _blocking(_operations.feedback)
    send_events = _blocking(_operations.send_events)
    upsert_items = _blocking(_operations.upsert_items)
    upsert_users = _blocking(_operations.upsert_users)
    update_items = _blocking(_operations.update_items)
    update_users = _blocking(_operations.update_users)
    load_events = _blocking(_operations.load_events)
    load_items = _blocking(_operations.load_items)
    load_users = _blocking(_operations.load_users)
    stats = _blocking(_operations.stats)
    train = _blocking(_operations.train)

    def batcher(self, **options: Unpack[BatcherOptions]) -> Batcher:
        """Starts a thread that sends events in batches."""
        batcher = Batcher(self, self._run, options)
        self._batchers.add(batcher)
        return batcher

    def close(self) -> None:
        """Closes the client's batchers, and then its connection."""
        with contextlib.ExitStack() as stack:
            stack.callback(self._channel.close)
            for batcher in self._batchers:
                stack.push(batcher)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run[R](self, plan: Plan[R]) -> R:
        try:
            step = next(plan)
            while True:
                try:
                    result = self._take(step)
                except grpc.RpcError as error:
                    step = plan.throw(error)
                else:
                    step = plan.send(result)
        except StopIteration as end:
            return cast(R, end.value)

    def _take(self, step: Step) -> Any:
        match step:
            case Send(path, request, timeout):
                return self._channel.send(path, request, timeout)
            case Pause(seconds, reconnect):
                end = time.monotonic() + seconds
                if reconnect:
                    self._channel.wait_for_connection(seconds)
                return time.sleep(max(0, end - time.monotonic()))
            case Compute(function):
                return function()


class AsyncClient(Connection):
    """`Client` for asyncio. It belongs to the event loop of its first call.

    The rows of a write are read in a worker thread, so that many do not hold up the loop.
    """

    _library = grpc.aio

    call = _awaitable(_operations.call)
    recommend = _awaitable(_operations.recommend)
    feedback = _awaitable(_operations.feedback)
    send_events = _awaitable(_operations.send_events)
    upsert_items = _awaitable(_operations.upsert_items)
    upsert_users = _awaitable(_operations.upsert_users)
    update_items = _awaitable(_operations.update_items)
    update_users = _awaitable(_operations.update_users)
    load_events = _awaitable(_operations.load_events)
    load_items = _awaitable(_operations.load_items)
    load_users = _awaitable(_operations.load_users)
    stats = _awaitable(_operations.stats)
    train = _awaitable(_operations.train)

    def batcher(self, **options: Unpack[BatcherOptions]) -> AsyncBatcher:
        """Starts a task, in the running event loop, that sends events in batches."""
        batcher = AsyncBatcher(self, self._run, options)
        self._batchers.add(batcher)
        return batcher

    async def close(self) -> None:
        """Closes the client's batchers, and then its connection."""
        try:
            async with contextlib.AsyncExitStack() as stack:
                for batcher in self._batchers:
                    stack.push_async_exit(batcher)
        finally:
            if closing := self._channel.close():
                await closing

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run[R](self, plan: Plan[R]) -> R:
        try:
            step = next(plan)
            while True:
                try:
                    result = await self._take(step)
                except grpc.RpcError as error:
                    step = plan.throw(error)
                else:
                    step = plan.send(result)
        except StopIteration as end:
            return cast(R, end.value)

    def _take(self, step: Step) -> Any:
        match step:
            case Send(path, request, timeout):
                return self._channel.send(path, request, timeout)
            case Pause(seconds, _):
                return asyncio.sleep(seconds)
            case Compute(function):
                return asyncio.to_thread(function)
