"""What the client raises."""

from collections.abc import Sequence
from typing import NamedTuple

import grpc

from longtail.v1.recommender_pb2 import Event


class LongtailError(Exception):
    """The base of the client's errors, and what a status with no class of its own becomes."""


class InvalidArgumentError(LongtailError, ValueError):
    """A value is wrong, and the message names it. The call changed nothing."""


class RejectedError(InvalidArgumentError):
    """The server refused the event."""


class NotFoundError(LongtailError):
    """What the call names does not exist."""


class UnauthenticatedError(LongtailError):
    """The server needs an API key, and got none that it knows."""


class PermissionDeniedError(LongtailError):
    """The API key does not allow the call."""


class UnavailableError(LongtailError):
    """The server stayed out of reach, or unable to write. A write may have happened."""


class OverloadedError(LongtailError):
    """The server's queue stayed full."""


class DeadlineExceededError(LongtailError):
    """No answer came in time. A write may have happened."""


class BatcherFullError(LongtailError):
    """A batcher had no room for the event, and did not take it."""


class Failure(NamedTuple):
    """An event that a batcher gave up on. It has its id, so it is safe to send again."""

    event: Event
    reason: str


class UndeliveredError(LongtailError):
    """A batcher gave up on `count` events. `failures` has the first `max_queued` of them."""

    def __init__(self, count: int, failures: Sequence[Failure]) -> None:
        super().__init__(count, failures)
        self.count = count
        self.failures = failures

    def __str__(self) -> str:
        return f"{self.count} of the events failed; the first: {self.failures[0].reason}"


def error_for(code: grpc.StatusCode, details: str, server: str) -> LongtailError:
    match code:
        case grpc.StatusCode.INVALID_ARGUMENT:
            return InvalidArgumentError(details)
        case grpc.StatusCode.NOT_FOUND:
            return NotFoundError(details)
        case grpc.StatusCode.UNAUTHENTICATED:
            return UnauthenticatedError(f"{details} (from api_key, or else LONGTAIL_API_KEY)")
        case grpc.StatusCode.PERMISSION_DENIED:
            return PermissionDeniedError(details)
        case grpc.StatusCode.UNAVAILABLE:
            return UnavailableError(f"the server at {server} is unavailable: {details}")
        case grpc.StatusCode.RESOURCE_EXHAUSTED:
            return OverloadedError(f"the server at {server} is overloaded: {details}")
        case grpc.StatusCode.DEADLINE_EXCEEDED:
            return DeadlineExceededError(f"the server at {server} did not answer in time")
        case _:
            return LongtailError(f"{code.name}: {details}")
