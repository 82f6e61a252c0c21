"""Writes any number of events, items or users, in batches that the server accepts."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from google.protobuf.message import Message

from longtail._calls import METHODS, MOST_BYTES, Compute, Plan, send
from longtail._connection import Connection
from longtail._messages import build

_MOST_ROWS = 10_000
_ROOM = MOST_BYTES - 1024  # The rest is for the tenant's name.
_ROW_OVERHEAD = 48  # A row's tag and length, and an event id that is yet to be given.


class Rejection(NamedTuple):
    """A row that changed nothing: its place from 0, or its label in a frame's index."""

    row: Hashable
    reason: str


@dataclass
class Report:
    """What became of the rows of a write. `rejected` is in their order."""

    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = field(default_factory=list)
    sync_token: str = ""


@dataclass
class _Batch:
    messages: list[Message] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    size: int = 0


def write(
    client: Connection,
    call: str,
    rows: Iterable[Any],
    convert: Callable[[Any], Message],
    tenant: str | None,
    timeout: float | None,
) -> Plan[Report]:
    """Makes a call that takes a batch. A row for which `convert` raises ValueError is rejected.

    Rows are read a batch at a time, and the timeout is each batch's.
    """
    method = METHODS[call]
    kind = method.request.DESCRIPTOR.fields[1].name  # The first is the tenant.
    rejected: list[tuple[int, str]] = []
    batches = _batches(rows, convert, rejected)
    report = Report()
    while batch := (yield Compute(lambda: next(batches, None))):
        request = build(method.request, {"tenant": tenant})
        getattr(request, kind).extend(batch.messages)
        response = yield from send(client, method, request, timeout)
        report.accepted += response.accepted
        report.duplicates += getattr(response, "duplicates", 0)
        report.sync_token = response.sync_token or report.sync_token
        rejected += ((batch.places[row.index], row.reason) for row in response.rejected)
    report.rejected = [Rejection(*row) for row in sorted(rejected)]
    return report


def _batches(
    rows: Iterable[Any], convert: Callable[[Any], Message], rejected: list[tuple[int, str]]
) -> Iterator[_Batch]:
    batch = _Batch()
    for place, row in enumerate(rows):
        try:
            message = convert(row)
        except ValueError as error:
            rejected.append((place, str(error)))
            continue
        size = message.ByteSize() + _ROW_OVERHEAD
        if size > _ROOM:
            rejected.append((place, "the row is over 16 MiB"))
            continue
        if len(batch.places) == _MOST_ROWS or batch.size + size > _ROOM:
            yield batch
            batch = _Batch()
        batch.messages.append(message)
        batch.places.append(place)
        batch.size += size
    if batch.places:
        yield batch
