"""The client of the Longtail recommendation server. The API's messages are in `longtail.v1`."""

from longtail._backlog import BatcherOptions
from longtail._batchers import AsyncBatcher, Batcher
from longtail._clients import AsyncClient, Client
from longtail._connection import Tls
from longtail._errors import (
    BatcherFullError,
    DeadlineExceededError,
    Failure,
    InvalidArgumentError,
    LongtailError,
    NotFoundError,
    OverloadedError,
    PermissionDeniedError,
    RejectedError,
    UnauthenticatedError,
    UnavailableError,
    UndeliveredError,
)
from longtail._writes import Rejection, Report

__all__ = [
    "AsyncBatcher",
    "AsyncClient",
    "Batcher",
    "BatcherFullError",
    "BatcherOptions",
    "Client",
    "DeadlineExceededError",
    "Failure",
    "InvalidArgumentError",
    "LongtailError",
    "NotFoundError",
    "OverloadedError",
    "PermissionDeniedError",
    "RejectedError",
    "Rejection",
    "Report",
    "Tls",
    "UnauthenticatedError",
    "UnavailableError",
    "UndeliveredError",
]
