"""One call of the API, with its deadline and retries.

The client's logic is written as plans: generators that yield each step that would block, and are
sent its result or thrown its error. `Client` takes the steps itself, and `AsyncClient` awaits them.
"""

import math
import random
import secrets
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, NamedTuple

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from longtail._connection import Connection
from longtail._errors import InvalidArgumentError, error_for
from longtail.v1 import admin_pb2, catalog_pb2, recommender_pb2
from longtail.v1.recommender_pb2 import Event, FeedbackRequest, FeedbackResponse

MOST_BYTES = 16 << 20
_RETRIED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)


class Send(NamedTuple):
    """Make one attempt at a call. Its result is the response's bytes."""

    path: str
    request: bytes
    timeout: float | None


class Pause(NamedTuple):
    """Wait before the next attempt, and meanwhile connect again if `reconnect`."""

    seconds: float
    reconnect: bool


class Compute(NamedTuple):
    """Run a function that would hold up an event loop."""

    function: Callable[[], Any]


Step = Send | Pause | Compute
type Plan[R] = Generator[Step, Any, R]


@dataclass(frozen=True)
class Method:
    name: str
    path: str
    request: type[Message]
    response: type[Message]
    takes_default_tenant: bool


METHODS = {
    method.name: Method(
        method.name,
        f"/{service.full_name}/{method.name}",
        GetMessageClass(method.input_type),
        GetMessageClass(method.output_type),
        "tenant" in method.input_type.fields_by_name and method.name != "DeleteTenant",
    )
    for module in (recommender_pb2, catalog_pb2, admin_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
    if not (method.client_streaming or method.server_streaming)
}


def give_id(event: Event) -> bool:
    """Gives an event an id unless it has one, and says whether it did."""
    if event.event_id:
        return False
    event.event_id = secrets.token_hex(16)
    return True


def send(client: Connection, method: Method, request: Any, timeout: float | None) -> Plan[Any]:
    """Fills in the request's tenant and event ids, and returns its response."""
    if method.takes_default_tenant and not request.tenant:
        request.tenant = client.tenant
    if timeout is None:
        timeout = math.inf if method.name == "Train" else client.timeout
    all_new = isinstance(request, FeedbackRequest) and (
        sum(map(give_id, request.events)) == len(request.events)
    )
    answer = yield from _attempts(client, method.path, request.SerializeToString(), timeout)
    response = method.response.FromString(answer)
    for warning in getattr(response, "warnings", ()):
        client._warn(warning)
    if all_new and isinstance(response, FeedbackResponse):
        # Any duplicate is an earlier attempt of this very call.
        response.accepted += response.duplicates
        response.duplicates = 0
    return response


def _attempts(client: Connection, path: str, request: bytes, timeout: float) -> Plan[bytes]:
    if len(request) > MOST_BYTES:  # The server's answer would look like overload.
        raise InvalidArgumentError(f"the request has {len(request):,} bytes, which is over 16 MiB")
    start = time.monotonic()
    backoff = 0.02
    while True:
        left = None if timeout == math.inf else start + timeout - time.monotonic()
        try:
            answer: bytes = yield Send(path, request, left)
            return answer
        except grpc.RpcError as error:
            unavailable = error.code() == grpc.StatusCode.UNAVAILABLE
            pause = Pause(backoff * random.uniform(0.5, 1.5), reconnect=unavailable)
            out_of_time = time.monotonic() + pause.seconds > start + min(client.retry_for, timeout)
            if error.code() not in _RETRIED or out_of_time:
                raise error_for(error.code(), error.details() or "", client.server) from None
        yield pause
        backoff = min(2 * backoff, 0.5)
