"""Turns Python's values, and NumPy's, into those of the API. A bad one raises ValueError."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from numbers import Integral, Real
from typing import Any
from uuid import UUID

from google.protobuf.struct_pb2 import NULL_VALUE, ListValue, Struct, Value
from google.protobuf.timestamp_pb2 import Timestamp

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def text(value: Any) -> str:
    """A string, or the digits of a whole number: 17850.0 is the id "17850"."""
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if isinstance(value, float) or type(value).__name__ in ("float32", "float16"):
        if not value.is_integer():
            raise ValueError(f"{value} is not a whole number")
        if value + type(value)(1) - value != 1:
            raise ValueError(f"{value} has lost digits as a float; read it as text")
        return str(int(value))
    if isinstance(value, Integral) and not isinstance(value, bool):
        return str(int(value))
    if isinstance(value, UUID | Decimal):
        return str(value)
    raise ValueError(f"{value!r:.60} is neither text nor a whole number")


def number(value: Any) -> float:
    try:
        # By way of its digits, a float32's 19.99 does not become 19.989999771.
        return float(str(value) if type(value).__name__ == "float32" else value)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{value!r:.60} is not a number") from None


def flag(value: Any) -> bool:
    if value not in (0, 1):
        raise ValueError(f"{value!r:.60} is neither true nor false")
    return bool(value)


def members(value: object) -> Iterable[Any]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise ValueError(f"{value!r:.60} is not a list")
    return value


def timestamp(value: Any, zone: tzinfo | None = None) -> Timestamp:
    """Reads a datetime, a date, ISO 8601 or an epoch time. One with no zone is taken in `zone`."""
    if isinstance(value, datetime):
        microseconds = _microseconds(value, zone)
    elif isinstance(value, date):
        microseconds = _microseconds(datetime.combine(value, time()), zone)
    elif isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            raise ValueError(f"{value!r:.60} is not an ISO 8601 time") from None
        microseconds = _microseconds(moment, zone)
    elif type(value).__name__ == "datetime64":
        return timestamp(str(value), zone)
    else:
        microseconds = _epoch_microseconds(number(value))
    seconds, rest = divmod(microseconds, 1_000_000)
    return Timestamp(seconds=seconds, nanos=1000 * rest)


def _microseconds(moment: datetime, zone: tzinfo | None) -> int:
    if moment.tzinfo is None:
        if zone is None:
            raise ValueError(f"{moment} has no time zone")
        moment = moment.replace(tzinfo=zone)
    return (moment - _EPOCH) // _MICROSECOND


def _epoch_microseconds(count: float) -> int:
    # A smaller number is likelier to be a day, such as 20240131, than a time before 1973.
    if not 1e8 <= count < 1e20:
        raise ValueError(f"{count:.15g} is not a time in seconds to nanoseconds since 1970")
    unit = 1e6
    while count * unit >= 1e17:
        unit /= 1000
    return round(count * unit)


def struct(mapping: Any) -> Struct:
    if not isinstance(mapping, Mapping):
        raise ValueError(f"{mapping!r:.60} is not a dict")
    return Struct(fields={text(name): attribute(value) for name, value in mapping.items()})


def attribute(value: Any) -> Value:
    if isinstance(value, str):
        return Value(string_value=value)
    if value is None:
        return Value(null_value=NULL_VALUE)
    if isinstance(value, bool):
        return Value(bool_value=value)
    if isinstance(value, UUID) or (isinstance(value, Integral) and abs(int(value)) > 2**53):
        return Value(string_value=str(value))  # A code, whose digits a double would lose.
    if isinstance(value, Real | Decimal):
        return Value(number_value=number(value))
    if isinstance(value, date):
        return Value(string_value=value.isoformat())
    if isinstance(value, Mapping):
        return Value(struct_value=struct(value))
    if getattr(value, "ndim", None) == 0:  # One of NumPy's other scalars.
        return attribute(value.item())
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return Value(list_value=ListValue(values=map(attribute, value)))
    raise ValueError(f"{value!r:.60} is not text, a number, a boolean, a list or a dict")
